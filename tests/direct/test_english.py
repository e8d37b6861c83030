import pytest

from prosa.direct import Declined
from tests.direct.conftest import HERE

NAMES = {
    "What is the name of the oldest museum?": "Loom Hall",
    "How many museums opened after the year 1950?": "2",
    "How many museums are free?": "1",
    "How many French museums are there?": "2",
    "What is the name of the tallest painting?": "Fog Bank",
    "How many paintings does each painter have?": "Abel Finch 2 | Noor Hale 1",
    "What is the name of the oldest curator?": "Iris Vane",
    "Give both the id and the email of the oldest curator.": "1 iris@example.org",
    "How old is the youngest curator in Glassworks?": "34",
    "List the different city names of museums.": "Cork | Lyon",
    "How many requests are there?": "3",
    "How many requests have a check-in date in 2026?": "2",
    "How many requests checked out in 2026?": "3",
    "Show the title and museum id of paintings taller than 100cm.": "Fog Bank 2",
}
PHRASES = {
    "How many paintings does each museum have? Give the museum name and the number.": (
        "Loom Hall 2 | Glassworks 1"
    ),
    "What are the average and the highest salary of curators?": "4000 5000",
    "What is the average age and salary of curators?": "43 4000",
    "What is the smallest height and its medium?": "40 ink",
    "What is the most common age of curators?": "34 2",
    "How many curators have a higher salary than 3500?": "2",
    "How many museums are there whose number of rooms is not above 20?": "1",
    "How many curators have an age above 30 and under 40?": "2",
    "How many museums opened before 1900 or after 2000?": "2",
    "How many curators are older than 60 or have a salary below 3500?": "2",
    "How many museums have oil paintings but no ink paintings?": "1",
    "How many kinds of medium are there?": "2",
    "List the cities of all museums.": "Lyon | Lyon | Cork",
    "List the last names of curators sorted by age and last name.": "Kemp | Roth | Vane",
    "List the titles of paintings, tallest first.": "Fog Bank | Low Water | Kiln",
    "List the titles of paintings in reverse alphabetical order.": "Low Water | Kiln | Fog Bank",
    "How many paintings are in the oldest museum?": "2",
    "What is the city of the museum of the tallest painting?": "Lyon 120",
    "Which museum has the most curators older than 40?": "Loom Hall 1",
    "How many curators are over 40?": "1",
}


@pytest.fixture(scope="module")
def museums(open_asker):
    return open_asker(HERE / "museums.sql")


@pytest.mark.parametrize(("question", "rows"), NAMES.items())
def test_shortened_and_run_together_names_are_found(museums, question, rows):
    assert museums.rows(question) == rows


@pytest.mark.parametrize(("question", "rows"), PHRASES.items())
def test_english_turns_of_phrase_give_the_right_rows(museums, question, rows):
    assert museums.rows(question) == rows


@pytest.mark.parametrize(
    "question",
    [
        "Where does the oldest curator live?",
        "Who wrote Low Water?",
        "Show the names of Omar's pupils.",
        "Show the curators who are a mentor and also a pupil.",
        "How many requests with a fee above 100 are done?",
        "List the museums whose paintings are all oil.",
        "Which museum has the most city?",
        "Show the fee and company of insurance of requests.",
        "How many museums have a budget above 3 million?",
        "How many curators have an age above 30 and a salary below 3500 or an age above 60?",
        "How many of those curators are older than 40?",
    ],
)
def test_english_that_could_be_misread_is_declined(museums, question):
    assert isinstance(museums.read(question), Declined)


def test_a_particle_stays_in_a_name_in_either_language(museums):
    question = "quantos requests com data de check-in em 2026?"
    assert museums.offered(question) == "2"
    assert "check in" in museums.read(question).suggestions[0]
