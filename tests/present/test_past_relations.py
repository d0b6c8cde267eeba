from tests.helpers import texts
from tests.present.lives import APRIL, GHENT, JANUARY, MARCH, TARTU, say


def drawn(graph, relations):
    names = {each.id: each.name for each in (*graph.entities, *graph.past_entities)}
    return [(names[r.subject_id], r.predicate, names[r.object_id], r.until) for r in relations]


def test_the_graph_keeps_past_relations_apart(any_brain):
    say(any_brain, JANUARY, GHENT)
    say(any_brain, MARCH, TARTU)
    graph = any_brain.graph()
    assert drawn(graph, graph.relations) == [("You", "residence", "Tartu", None)]
    assert drawn(graph, graph.past_relations) == [("You", "residence", "Ghent", MARCH)]
    assert [each.name for each in graph.past_entities] == ["Ghent"]

    around = any_brain.graph("Ghent")
    assert drawn(around, around.past_relations) == [("You", "residence", "Ghent", MARCH)]
    assert [each.name for each in any_brain.entities(name="Ghent", past=True)] == ["Ghent"]
    assert any_brain.entities(name="Ghent") == any_brain.entity_memories("Ghent") == []
    assert texts(any_brain.entity_memories("Ghent", past=True)) == [GHENT]


def test_what_was_never_true_or_only_misspelt_is_not_past(brain):
    brain.retract(brain.remember("I work at Acme.", at=JANUARY).id)
    brain.update(brain.remember("I live in Gent.", at=JANUARY).id, GHENT)
    assert (brain.graph().past_relations, brain.entities(name="Acme", past=True)) == ((), [])


def test_a_past_state_is_a_past_relation(brain):
    say(brain, JANUARY, "I used to live in Glasgow.")
    graph = brain.graph()
    assert graph.relations == ()
    assert drawn(graph, graph.past_relations) == [("You", "residence", "Glasgow", None)]


def test_an_entitys_page_says_what_is_no_longer_true(brain):
    home = brain.remember(GHENT, at=JANUARY)
    say(brain, JANUARY, "My sister studies in Ghent.", "My dentist is in Ghent.")
    say(brain, MARCH, "I bought a bike in Ghent last week.", "I love the museums of Ghent.")
    brain.end(home.id, at=MARCH)
    brain.consolidate(now=APRIL)
    (listed,) = (each for each in brain.pages() if each.kind == "entity")
    page = brain.page(listed.id)
    assert texts(page.past) == [GHENT] and GHENT not in texts(page.memories)
    assert f"## No longer true\n\n- {GHENT}" in page.text


def test_a_former_role_is_a_past_relation(brain):
    for said in (
        "My ex-wife Carla is a vet.",
        "My old boss Ingrid skis.",
        "My old friend Bo sings.",
    ):
        brain.remember(said)
    graph = brain.graph()
    assert drawn(graph, graph.relations) == [("You", "friend", "Bo", None)]
    past = {each[1:3] for each in drawn(graph, graph.past_relations)}
    assert past == {("wife", "Carla"), ("manager", "Ingrid")}


def test_a_change_that_names_both_values_gives_the_new_one(any_brain):
    say(any_brain, JANUARY, "I work at Siemens.")
    say(any_brain, MARCH, "I quit Siemens and joined Airbus.")
    graph = any_brain.graph()
    assert drawn(graph, graph.relations) == [("You", "employer", "Airbus", None)]
    assert drawn(graph, graph.past_relations) == [("You", "employer", "Siemens", MARCH)]
