import json

from bot.core.replies import json_object, object_schema


def test_a_schema_that_the_model_repeats_is_not_its_answer():
    schema = json.dumps(object_schema({"better": {"type": "string"}}))
    assert json_object(f'{schema}\n```json\n{{"better": "A"}}') == {"better": "A"}
    assert json_object(schema) == {}
