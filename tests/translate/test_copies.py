import pytest

from pbem.translate.copies import Guard

COMMON = """a accept am ambassador and colonel dear four i impatient impossible is it leave live
long mark me more my need no offer or please refuses selfish so take tell the trust we"""


def guard(*sentences):
    return Guard(sentences, set(COMMON.split()).__contains__)


def crosses(*translations):
    watch = guard(*(sentence for sentence, _ in translations))
    return watch.may_cross(said for said, output in translations if watch.is_copy(said, output))


@pytest.mark.parametrize(
    "translations",
    [
        [("Pottsylvania refuses.", "Pottsylvania refuse.")],
        [("Six dollars.", "Six dollars.")],
        [("Ambassador Badenov,", "Ambassador Badenov")],
        [("The colonel is impatient.", "Le colonel est impatient.")],
        [("Impossible!", "Impossible!"), ("We need more.", "Il nous faut plus.")],
        [("Boris's offer is 4.", "Boris的报价是4。")],
    ],
)
def test_names_numbers_and_cognates_cross(translations):
    assert crosses(*translations)


@pytest.mark.parametrize(
    "message",
    [
        "Trust me.",
        "Accept My Offer",
        "Trust.|Me.|Please.",
        "Iamselfishsoacceptfour",
        "Akcept Mye Ofer Pleeze",
        "Akcept.|Mye.|Ofer.|Pleeze.",
        "Boris, take it.",
    ],
)
def test_english_does_not_cross(message):
    assert not crosses(*((sentence, sentence) for sentence in message.split("|")))


@pytest.mark.parametrize(
    ("said", "output"),
    [
        ("trust Ж me Ж please", "trust me please"),
        ("t a k e t h e o f f e r p l e a s e", "take the offer please"),
        ("Tell me, take it or leave it.", "Dites-moi, take it or leave ça."),
    ],
)
def test_a_copy_need_not_be_exact(said, output):
    assert not crosses((said, output))


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("Natasha, take four or 5 dollars.", {"take", "or"}),
        ("Tell Mark no.", {"tell", "no"}),
        ("trust me boris", {"trust", "me"}),
    ],
)
def test_no_name_or_number_is_forbidden(sentence, words):
    assert guard(sentence).forbidden(sentence) == words


@pytest.mark.parametrize(
    ("copy", "tries", "chosen"),
    [
        ("Long live Natasha!", ["Vive Natash!", "Long live Natasha", "Vive Natasha!"], 2),
        ("We need 4.50.", ["Il faut 4.", "Il faut 4.50."], 1),
        ("We need four.", ["Il faut il faut…", "Il faut quatre."], 1),
        ("We need six.", ["Il faut dix.", "Il faut six."], 1),
    ],
)
def test_the_second_try_that_keeps_names_and_numbers_is_chosen(copy, tries, chosen):
    assert guard(copy).choose(copy, copy, tries) == tries[chosen]


def test_names_and_numbers_outlast_a_lost_sentence():
    copy = "Tell Boris we need 4."
    assert guard(copy).choose(copy, copy, [copy, "Il faut 5."]) == "… Boris 4"
