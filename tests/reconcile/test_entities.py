import pytest

from winnowed.errors import InputError, NotFoundError


def edges(graph):
    names = {entity.id: entity.name for entity in graph.entities}
    return {(names[r.subject_id], r.predicate, names[r.object_id]) for r in graph.relations}


def counts(brain):
    return {entity.name: entity.mentions for entity in brain.entities()}


def test_relations_follow_their_memories(any_brain, day):
    said = ["My sister is Sarah.", "Sarah reports to Tom.", "Priya is Tom's assistant."]
    for statement in said:
        any_brain.remember(statement, at=day(0))
    assert edges(any_brain.graph("Sarah", hops=1)) == {
        ("You", "sister", "Sarah"),
        ("Sarah", "manager", "Tom"),
    }
    any_brain.remember("Sarah's manager is now Ulla.", at=day(1))
    assert edges(any_brain.graph()) == {
        ("You", "sister", "Sarah"),
        ("Sarah", "manager", "Ulla"),
        ("Tom", "assistant", "Priya"),
    }


def test_a_denial_gives_no_relation(brain):
    brain.remember("I don't work at Acme.")
    assert edges(brain.graph()) == set()


def test_forms_of_one_name_are_one_entity(brain):
    said = ["I work at Acme Corp.", "I like the canteen at ACME.", "My boss is Sarah Chen."]
    for statement in (*said, "Sarah keeps bees.", "I had lunch with Sarah."):
        brain.remember(statement)
    assert counts(brain)["Acme Corp"] == 2
    assert counts(brain)["Sarah Chen"] >= 2


def test_two_entities_beat_one_wrong_merge(brain):
    said = ["My boss is Sarah Chen.", "My cousin is Sarah Voss.", "I had lunch with Sarah."]
    for statement in (*said, "My friend Jordan is tall.", "I was born in Jordan."):
        brain.remember(statement)
    assert len(brain.entities(name="sarah")) == 3
    assert {entity.kind for entity in brain.entities(name="Jordan")} == {"person", "place"}


def test_a_known_name_is_linked_at_the_start_of_a_sentence(brain):
    brain.remember("Marta teaches chemistry.")
    brain.remember("Marta keeps bees.")
    assert len(brain.entity_memories("Marta")) == 2


def test_a_merge_holds_for_later_mentions_and_a_split_reverses_it(any_brain):
    any_brain.remember("My brother is Robert.")
    any_brain.remember("Bob works at Acme.")
    assert any_brain.merge_entities("Robert", "Bob").aliases == ("Bob",)
    any_brain.remember("I went fishing with Bob.")
    assert ("Robert", "employer", "Acme") in edges(any_brain.graph())
    assert any_brain.split_entity("Robert", alias="Bob").mentions == 2
    assert counts(any_brain) == {"Bob": 2, "Robert": 1, "Acme": 1}
    with pytest.raises(InputError, match="leave some"):
        any_brain.split_entity("Robert", alias="Robert")


def test_a_project_sees_only_its_own_entities(brain):
    brain.scoped(project="shop").remember("Our CTO is Hamid.")
    assert counts(brain.scoped(project="blog")) == {}
    with pytest.raises(NotFoundError):
        brain.scoped(project="blog").graph("Hamid")


def test_the_command_line_shows_the_graph(brain, cli):
    brain.remember("Sarah's manager is Tom.")
    assert {entity["name"] for entity in cli("entities", "--json").json} == {"Sarah", "Tom"}
    assert "manager" in cli("entities", "graph", "Tom").out


def test_a_speaker_may_be_named_by_an_emoji(brain):
    brain.extract([{"role": "user", "name": "❤️", "content": "I live in Lisbon."}])
    assert ("❤️", "residence", "Lisbon") in edges(brain.graph())


@pytest.mark.parametrize(
    ("first", "second", "entities"),
    [
        ("Catherine Holt", "Katherine Holt", 1),
        ("Kubernetes", "Kuberntes", 1),
        ("Open AI", "OpenAI", 1),
        ("Daniel Ruiz", "Daniela Ruiz", 2),
        ("Martin Shaw", "Marvin Shaw", 2),
        ("Henry VII", "Henry VIII", 2),
        ("Austria", "Australia", 2),
    ],
)
def test_another_spelling_is_the_same_entity_and_another_name_is_not(
    brain, first, second, entities
):
    brain.remember(f"I read an article about {first} on the train.")
    brain.remember(f"There was a quiz question on {second} at the pub.")
    assert len(brain.entities()) == entities


def test_first_names_alone_are_not_joined_by_spelling(brain):
    brain.remember("My sister is Kirsten.")
    brain.remember("My manager is Kristen.")
    assert len(brain.entities()) == 2


@pytest.mark.parametrize(
    "said",
    [
        ("My sister Sarah is a nurse.", "My manager Sarah Kim is leaving."),
        ("My manager is Sarah Kim.", "My sister is Sarah."),
        ("My sister is Sarah.", "My manager is Sarah."),
        ("My brother Max is a chef.", "My dog Max is deaf."),
        ("We rehearse in Studio 12.", "We keep the props in Studio 13."),
        ("Our billing service runs on Python 2.", "Our search service runs on Python 3."),
    ],
)
def test_namesakes_and_numbered_names_are_two(brain, said):
    for statement in said:
        brain.remember(statement)
    assert [entity.mentions for entity in brain.entities()] == [1, 1]


def test_a_role_tells_which_namesake_is_meant(brain):
    said = ["My sister is Sarah.", "My manager is Sarah Kim.", "My boss Sarah keeps bees."]
    for statement in (*said, "My sister Sarah plays golf."):
        brain.remember(statement)
    assert counts(brain) == {"Sarah": 2, "Sarah Kim": 2}


def test_a_name_counts_in_lower_case_and_at_the_start(brain):
    said = ["marta bought a kayak", "Marta sold a bicycle.", "had lunch with marta yesterday"]
    for statement in said:
        brain.remember(statement)
    assert counts(brain) == {"Marta": 3}
