"""The text of /help, by topic."""

TOPICS = {
    "Start here": """\
I referee Classic BattleTech by post. I know the rules, so you need no rulebook.

1. **/challenge** someone in a channel, or **/practice** against the computer: by itself, \
that starts a short duel that explains the game.
2. In the match's thread, read the briefing and press **Ready**.
3. **Bid** tons for one side. The lower bid gets it, and the other player takes the other side. \
Some missions bid turns, or have no bid.
4. From then on I ping whoever is next. Press the button on that post: it opens a panel that \
only you see, with a suggestion or a preview. **No move or attack counts until you press Confirm.**

Lost? **/orders** opens your current decision, **/map** and **/status** show the match (and you \
alone your secrets), and **/matches** lists all of yours. \
**/undo** takes an order back and **/concede** gives up.""",
    "Setting up": """\
Every step has a button, and these commands are the quick way:

- **/ready**, once you have read the briefing. **/briefing** shows it again.
- **/bid** at least 5 tons under your opponent, or **/dropout** and play the other side. A low \
bid wins you the side, but leaves you few 'Mechs to win with.
- **/pick** and **/unpick** build your force. I offer each 'Mech a legal hex; **/deploy** moves \
or turns one.
- **/smoke** places clouds, **/faults** chooses cooling faults in secret, and **/possess** picks \
the 'Mech that the Beast takes over.
- A mission asks for its own choices, such as mines or a commander, with a **Choose** button. \
**/scenario list** says what each mission is.""",
    "A turn": """\
1. **Initiative.** I roll it. The loser moves first, which is the worse place to be.
2. **Movement.** The sides take turns to move one 'Mech.
3. **Weapon attacks.** Both players declare, and then everything fires at once.
4. **Physical attacks**, for 'Mechs that are next to an enemy.
5. **Heat.** Moving and firing make heat, and heat sinks shed it. What is left slows a 'Mech from \
5, spoils its aim from 8, may shut it down from 14 and may explode its ammo from 19.
6. **End.** I check for victory.

An attack needs its number or more on two dice: 7+ hits 58% of the time, 10+ only 17%. Moving \
far makes you hard to hit; running and jumping spoil your own aim. Woods protect, and so does a \
hill right in front of you. Rear armor is thin.

I skip any step at which you have no choice.""",
    "Moving": """\
The panel letters a few good moves on the map: tap one, or **Plan all for me**. **Pick a hex** \
reaches any other in two taps. To type a hex, name it as the map does: \
its sheet's letter, if it has one, then its column and row, as in \
**E1204**. Type it any way you like (`e1204`, `E 12 04`), with a facing after it if you \
want one (`e1204 sw`).

Clear ground costs 1 MP. Rough, rubble, light woods and shallow water cost 2, heavy woods 3 \
and deep water 4. Each level up or down adds 1, and so does each turn of one hexside. A run \
cannot back up or enter water. Water and rubble need a piloting roll. Along a road or over a \
bridge, a hex costs 1 whatever is in it. A jump ignores terrain, and ends facing any way.

**/move** `mech:A1 to:E1204 facing:SW` finds the path for you.
**/move** `mech:A1 steps:F3 R1 F2` follows your own. B backs up, U stands up, D drops prone, and \
X leaves the map.
**/charge**, **/dfa** and **/eject** are moves too.""",
    "Attacking": """\
The panel opens with a sensible volley for each 'Mech, and shows every shot's odds and the heat \
that it leaves. Confirm it, or change targets and weapons first. I twist the torso for you when \
a shot needs it.

Attacks are **sealed** unless the match is in book order: your opponent sees only a hash until \
both are in, and until then you can change yours. You can give them in a DM with me.

**/fire** `mech:H1 target:W2 weapons:ppc, ml`
**/physical** `mech:H1 attack:kick`
**/club** picks up a tree or a limb. **/los** shows what blocks a line of sight, and **/sheet** \
shows any record sheet.""",
    "Saving time": """\
A match goes faster when it need not wait for you. These plans are all secret:

- **/floor**: I bid for you, down to a limit.
- **Plan moves**, or **/queue**: I play your moves as their turns come, for this turn or the \
next. If one has become illegal, its condition fails or a 'Mech falls, I stop and ask you.
- **Declare physical attacks now too**, in the weapons panel.
- **Keep it in later turns**, when you possess a 'Mech.
- **Draft my force meanwhile**, while the other side deploys.

Each decision has a time limit. **/reminders** sets your time zone and quiet hours, **/snooze** \
puts reminders off, and **/pause** stops the clock if you both agree, until \
**/resume**.""",
    "Skirmish and ladder": """\
**/challenge** with no scenario offers a **Skirmish** to whoever wants it: 5,000 Battle Value (BV) \
and up to four 'Mechs each, with no bid. Its options set the `battle_value`, the `mechs`, the \
`turns` and the `map`, and so do those of **/practice**.

BV measures a 'Mech with its pilot. Skills are written Gunnery/Piloting: 4/5 is usual, and lower \
is better and costs more.

- In the match, press **Suggest a force**, use a saved one, or pick your own.
- **/force new** builds a force ahead of time, **/force upload** reads a MegaMek or MekBay .mul, \
and **/force list** opens any that you have saved, to change or export.
- A challenge with `rated` counts for the ladder if your opponent agrees, and every tournament \
match does. **/ladder** shows the table, or one player's record.""",
    "Tournaments": """\
Press **Sign up** on a tournament's post, or use **/tournament join**. Each round I pair you, open \
your thread and ping you there. A win or a bye scores 1, and a draw ½.

- **/standings** ranks everyone, and **/tournament dashboard** shows the matches in play.
- **/reserves add** uploads a design of your own, and **/reserves list** shows anyone's. They are \
frozen when a round opens. **/designs list** shows the Standard Designs.
- **/report** gives the result if you two played at a table.
- **/judge** stops the clock and calls an organizer.
- **/tournament withdraw** takes you out. Your results stand.

If the round ends before your match does, a player who stalled may be given the loss, or else \
whoever is ahead the win.""",
    "Organizing": """\
Organizers have Manage Server, or the role named with **/tournament organizers**.

1. **/setup** checks my permissions in a channel.
2. **/tournament create** posts the sign-up.
3. **/round announce**, once a round, previews it and posts it now or on its first day. I do the \
pairings, threads and standings, and ping you if matches are unfinished at its end.

- **/round correct**, **/round cancel**, **/round pair** and **/round start** change a round.
- **/repair** adjusts, rewinds, pauses or decides a match. **/reopen** brings back a lost thread.
- **/scenario upload** takes your own maps and scenarios, and **/designs add** more designs.
- **/reserves settings** sets the allowance, and whether designs need approval: \
**/reserves waiting** lists those.""",
    "Fair dice": """\
When a match opens I post the hash of a secret seed, and each Ready adds a number that I could \
not have known. Every die comes from those three. The seed is shown at the end, so anyone can \
roll the dice again and compare.

Sealed attacks and secret choices are posted as hashes too, and opened later. **/record** \
exports a match, for `batchall verify` to check.

This proves that nothing was changed. It does not stop whoever hosts the bot from looking. \
**/privacy** says what is kept about you, and removes it if you ask.

Batchall is an unofficial fan tool.""",
}
