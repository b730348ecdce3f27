"""Languages, options and deck files."""

import json
from pathlib import Path

import pytest

from pbem.games.messenger.decks import BUILT_IN, check_decks, load_deck
from pbem.kit import Facilities, Refusal
from pbem.kit.options import read_options
from pbem.kit.simulation import play_game
from tests.support.messenger import GAME

DOCS = Path(__file__).parents[2] / "docs"
EXTENDS = 'extends = "classic"\n'


def build_setup(installed="", folder=None, **typed):
    return GAME.setup(read_options(GAME.options, typed), Facilities(installed.split, folder))


def save(folder, content, name="mine.toml"):
    (folder / "decks").mkdir(exist_ok=True)
    (folder / "decks" / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    ("installed", "typed", "freedu", "pottsch"),
    [
        ("de fr zh ja", {}, ["de", "fr"], ["zh"]),
        ("de fr", {}, ["fr"], ["de"]),
        ("de fr zh ja", {"languages": "babel"}, ["ja"], ["zh"]),
        ("ro", {"freedu": "RO", "pottsch": "ro"}, ["ro"], ["ro"]),
        ("de fr ro", {"freedu": "ro,fr"}, ["ro", "fr"], ["de"]),
        ("", {"languages": "none"}, [], []),
    ],
)
def test_languages(installed, typed, freedu, pottsch):
    setup = build_setup(installed, **typed)
    assert (setup["freedu"], setup["pottsch"]) == (freedu, pottsch)


@pytest.mark.parametrize(
    ("installed", "typed", "why"),
    [
        ("", {}, "every preset.*languages=none"),
        ("de fr", {"languages": "classic"}, "for zh.*languages=mild.*de and fr.*languages=none"),
        ("de fr", {"pottsch": "xx"}, "for xx"),
        ("de fr", {"languages": "none", "freedu": "de"}, "leave out"),
        *(("de", {"freedu": bad}, "such as de,fr") for bad in ("", "en", "de,de", "de,", "German")),
        *(("de", {"edit_share": bad}, "fraction") for bad in ("2", "1/0", "-1/5", "1e99999", "")),
        ("de", {"deck": "../classic"}, "name of a deck"),
        ("de", {"deck": "balanecd"}, "Did you mean balanced"),
    ],
)
def test_bad_options(installed, typed, why):
    with pytest.raises(Refusal, match=why):
        build_setup(installed, **typed)


@pytest.mark.parametrize("typed", ["2/5", "0.4", ".4", "40%"])
def test_edit_share_as_people_type_it(typed):
    assert build_setup(languages="none", edit_share=typed)["edit_share"] == "2/5"


def test_describe_names_the_languages_and_each_option_that_is_on():
    assert GAME.describe(build_setup("de fr zh")) == [
        "Freedu is German then French, and Pottsch is Chinese (languages=classic)."
    ]
    on = {
        "edit_share": "2/5",
        "message": "optional",
        "rounds": "2",
        "spy": "on",
        "deck": "balanced",
    }
    on |= {"special_price": "country", "mistranslation": "on", "max_offers": "4"}
    notes = GAME.describe(build_setup(languages="none", **on))
    assert "Nothing is translated" in notes[0] and len(notes) == 1 + len(on)


@pytest.mark.parametrize("name", ["classic", "balanced"])
@pytest.mark.parametrize("country", ["Freedonia", "Pottsylvania"])
def test_our_decks_are_as_the_designer_asks(name, country):
    cards = load_deck(name, None).cards(country)
    assert sorted(card.patriotic for card in cards) == [False] * 4 + [True] * 2
    assert {card.special for card in cards} >= {
        *(f"accepted-{side}-market" for side in ("above", "below", "at")),
        "rejected-below-market",
    }
    (spy,) = set(load_deck(name, None, spy=True).cards(country)) - set(cards)
    assert (spy.special, spy.patriotic) == ("other-government", False)


def test_an_operators_deck_is_copied_into_the_setup(tmp_path):
    save(
        tmp_path,
        EXTENDS + 'points = {bribe = "1/3", motive = 1.5}\n'
        "freedonia.roofs = {copies = 3, special_points = 4}\nfreedonia.professor.copies = 0",
    )
    setup = json.loads(json.dumps(build_setup(folder=tmp_path, languages="none", deck="Mine")))
    (tmp_path / "decks" / "mine.toml").unlink()
    deck = play_game(GAME, setup, ["shrewd"] * 4).match.state.rules.deck
    roofs = [card for card in deck.freedonia if card.id == "roofs"]
    assert [(card.motive_points, card.special_points) for card in roofs] == [(1.5, 4)] * 3
    assert len(deck.freedonia) == 7 and deck.bribe_points * 3 == 1


def test_a_deck_without_spies_borrows_ours(tmp_path):
    card = 'title="T", motive="M", wants_deal=false, special="rejected-at-market", patriotic=true'
    save(
        tmp_path, "".join(f"{c}.a = {{{card}, copies=2}}\n" for c in ("freedonia", "pottsylvania"))
    )
    assert [card.id for card in load_deck("mine", tmp_path, spy=True).freedonia] == [
        "mole",
        "a",
        "a",
    ]


def test_spy_on_deals_a_spy_even_if_the_deck_took_its_own_out(tmp_path):
    save(tmp_path, EXTENDS + "freedonia.mole.copies = 0")
    assert "mole" in [card.id for card in load_deck("mine", tmp_path, spy=True).freedonia]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_deck_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = (BUILT_IN / "classic.toml").read_text("utf-8")
    save(tmp_path, text.replace("\n", "\r\n").encode(encoding), "Mine.TOML")
    assert load_deck("mine", tmp_path).freedonia == load_deck("classic", None).freedonia


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("[points", "not TOML"),
        ("points.bribe = 2", "freedonia: the country has no cards. Add some, or begin with"),
        (EXTENDS + "points.bribe = 1/2", 'A fraction needs quotes, as in "1/2"'),
        (EXTENDS + 'freedonia.roofs.title = " "', "freedonia.roofs.title: must not be empty"),
        (b"# \x81\x8d", "UTF-8"),
        ('extends = "nothing"', "extends: the decks are"),
        ('extends = "mine"', "extends: a deck cannot"),
        (EXTENDS + "format = 2", "format: "),
        (EXTENDS + "points = 3", "points: must be a table"),
        *(
            (EXTENDS + f"points.bribe = {bad}", "points.bribe: must be a number")
            for bad in ("-1", '"1/0"', "nan", "true", '"1e999999999"')
        ),
        (EXTENDS + "points.bribes = 1", "points.bribes: there is no such field"),
        (EXTENDS + 'freedonia.roofs.special = "x"', "freedonia.roofs.special: must be 'accepted"),
        (EXTENDS + 'freedonia.roofs.patriotic = "no"', "freedonia.roofs.patriotic: "),
        (EXTENDS + "freedonia.roofs.copy = 2", "freedonia.roofs.copy: there is no such field"),
        (EXTENDS + "freedonia.rofs.copies = 2", "freedonia.rofs.title: a new card needs it"),
        (EXTENDS + 'freedonia."My Card".copies = 2', "freedonia.My Card: a card's name"),
        (EXTENDS + "freedonia.empty-vault.wants_deal = true", "freedonia.empty-vault.prefers: "),
        ("freedonia = {}\npottsylvania = {}", "freedonia: a country needs two cards"),
    ],
)
def test_a_bad_deck_names_its_file_and_field(tmp_path, content, fault):
    save(tmp_path, content)
    with pytest.raises(Refusal) as refusal:
        build_setup(folder=tmp_path, languages="none", deck="mine")
    assert "mine.toml" in str(refusal.value) and fault in str(refusal.value)
    assert check_decks(tmp_path) == [str(refusal.value)]
    assert build_setup(folder=tmp_path, languages="none")["deck"]["name"] == "classic"


def test_check_decks_finds_files_that_no_table_could_ask_for(tmp_path):
    assert check_decks(tmp_path) == check_decks(None) == []
    save(tmp_path, EXTENDS, "balanced.toml")
    save(tmp_path, EXTENDS, "my deck.toml")
    taken, unspeakable = check_decks(tmp_path)
    assert "rename" in taken and "its name" in unspeakable


def test_a_deck_from_release_1_keeps_its_name_though_we_now_have_one_like_it(tmp_path):
    save(tmp_path, EXTENDS + "points.bribe = 7", "intrigue.toml")
    assert load_deck("intrigue", tmp_path).bribe_points == 7
    assert check_decks(tmp_path) == []


def test_the_example_in_the_docs_is_a_deck(tmp_path):
    save(tmp_path, (DOCS / "decks.md").read_text("utf-8").split("```toml")[1].split("```")[0])
    names = [card.id for card in load_deck("mine", tmp_path).freedonia]
    assert "carpenter" in names and "professor" not in names


def test_the_players_page_has_every_card_command_and_option():
    page = (DOCS / "messenger.md").read_text("utf-8")
    deck = load_deck("classic", None, spy=True)
    wanted = [card.title for card in deck.freedonia + deck.pottsylvania]
    wanted += [f"`{entry.name}" for entry in (*GAME.commands, *GAME.options)]
    assert [words for words in wanted if words not in page] == []
