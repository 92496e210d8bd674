"""A scripted player that uses only buttons and selects, and follows the advice."""

from benchmarks.taps import select_control


def choose_next_tap(message):
    return select_control(message.buttons, list(message.selects.values()))


async def perform_next_tap(message):
    label, *options = choose_next_tap(message)
    message = await (
        message.select_options(label, *options) if options else message.click_button(label)
    )
    assert not message.is_refused, message
    return message


async def answer_by_tapping(user, should_stop=lambda message: False):
    """Tap from the prompt until `user` has no open decision or `should_stop(message)`.

    Return the text of each reply.
    """
    message, reply_texts = user.get_prompt(), []
    while not should_stop(message) and choose_next_tap(message):
        message = await perform_next_tap(message)
        reply_texts.append(message.text)
    return reply_texts
