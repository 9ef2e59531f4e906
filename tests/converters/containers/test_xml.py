import pytest

from munseo.converters.containers.xml import parse_xml
from munseo.converters.errors import Malformed, TooLarge
from munseo.converters.limits import Budget


def test_an_external_entity_is_not_fetched(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><a>&e;</a>'

    assert "private" not in "".join(parse_xml(xml.encode(), Budget(10)).itertext())


def test_entities_that_multiply_in_an_attribute_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))

    with pytest.raises(SyntaxError):
        parse_xml(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a b="&e7;"/>'.encode(), Budget(10))


def test_elements_are_counted_before_they_are_parsed():
    budget = Budget(10)
    budget.nodes_left = 5

    with pytest.raises(TooLarge):
        parse_xml(b"<a>" + b"<b></b>" * 10 + b"</a>", budget)


def test_recovery_keeps_what_precedes_the_damage():
    assert parse_xml(b"<a><b>kept</b><b", Budget(10), recover=True)[0].text == "kept"
    with pytest.raises(Malformed):
        parse_xml(b"no markup", Budget(10), recover=True)
