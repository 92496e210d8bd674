"""Verifiable seeded dice."""

from collections import Counter

from rules.dice import SeededDice


def test_the_faces_are_those_that_openssl_gives():
    # printf 11:22:$n:0 | openssl dgst -sha256 -hmac seed: the first 16 hex digits, mod 6, plus 1.
    dice = SeededDice("seed", ["11", "22"])
    assert [dice.roll_die() for _ in range(6)] == [5, 6, 5, 4, 3, 5]
    assert dice.log == [(6, face) for face in [5, 6, 5, 4, 3, 5]]


def test_dice_resume_from_their_counter():
    assert SeededDice("seed", ["11", "22"], rolled=4).roll_2d6() == sum([5, 6, 5, 4, 3, 5][4:])


def test_there_is_no_modulo_bias():
    # With this many sides, a plain remainder would land in the first third half of the time.
    third = 2**62
    dice = SeededDice("seed", [])
    thirds = Counter((dice.roll_die(3 * third) - 1) // third for _ in range(3000))
    assert all(900 < thirds[part] < 1100 for part in range(3))
    assert dice.rolled == 3000


def test_a_single_choice_rolls_no_die():
    dice = SeededDice("seed", [])
    assert (dice.pick_one(["only"]), dice.rolled) == ("only", 0)
