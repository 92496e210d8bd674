"""The post of a team challenge describes the match that actually started."""


async def open_challenge(server, **options):
    await server.alice.run_command("challenge", server.channel, team_size=2, **options)
    await server.bob.get_last_post(server.channel).click_button("Join team 2")


def get_challenge_post(server):
    return next(post for post in server.alice.list_posts(server.channel) if "challenges" in post)


async def test_a_rated_challenge_asks_before_it_starts_unrated_with_computers(server):
    await open_challenge(server, rated=True)
    question = await get_challenge_post(server).click_button("Start, with computers")
    assert question.is_private
    assert "does not count for the ladder" in question
    assert not server.channel.threads
    assert "Rated" in get_challenge_post(server)
    await server.restart_bot()
    assert "The match is in" in await question.click_button("Yes")
    post = get_challenge_post(server)
    assert "Rated" not in post
    assert "free seat" not in post
    assert not post.buttons
    assert "Computer 1" in post
    assert "Computer 2" in post
    assert server.thread.id == post.message.id


async def test_a_challenge_that_starts_short_handed_lists_no_free_seat(server):
    await open_challenge(server, rated=True)
    await get_challenge_post(server).click_button("Start as we are")
    post = get_challenge_post(server)
    assert "Rated" in post
    assert "free seat" not in post
    assert "2 a side" not in post
