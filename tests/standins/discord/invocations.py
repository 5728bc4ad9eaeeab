"""Builds an interaction's `data` from what a member does, refusing what Discord's client would refuse."""

from collections import defaultdict

from . import components
from .messages import Attachment

CHAT_INPUT, MESSAGE_COMMAND = 1, 3
SUBCOMMAND, GROUP, STRING, INTEGER, BOOLEAN, NUMBER, ATTACHMENT = 1, 2, 3, 4, 5, 10, 11
PYTHON_TYPES = {STRING: (str,), INTEGER: (int,), BOOLEAN: (bool,), NUMBER: (int, float)}


def command_data(member, command, full_name, values, *, typing=False):
    data = innermost = _identity(command)
    declared = command
    for word in full_name.split()[1:]:
        children = {child["name"]: child for child in declared.get("options", ()) if child["type"] <= GROUP}
        assert word in children, f"/{full_name} is not registered; after {declared['name']}: {list(children)}"
        declared = children[word]
        innermost["options"] = [{"name": word, "type": declared["type"]}]
        innermost = innermost["options"][0]
    options = {option["name"]: option for option in declared.get("options", ())}
    assert all(option["type"] > GROUP for option in options.values()), f"/{full_name} needs a subcommand"

    values = {name if name in options else name.replace("_", "-"): value for name, value in values.items()}
    assert values.keys() <= options.keys(), (
        f"/{full_name} has the options {list(options)}, not {list(values)}"
    )
    missing = [name for name, option in options.items() if option.get("required") and name not in values]
    assert typing or not missing, f"/{full_name} requires {missing}"

    resolved = defaultdict(dict)
    innermost["options"] = []
    for name, value in values.items():
        option = options[name]
        if typing and name == list(values)[-1]:
            assert option.get("autocomplete"), f"{name} has no autocomplete"
            given = {"value": str(value), "focused": True}
        else:
            given = {"value": _option_value(member, option, value, resolved)}
        innermost["options"].append({"name": name, "type": option["type"], **given})
    return data | ({"resolved": resolved} if resolved else {})


def message_command_data(command, message):
    target = str(message.id)
    return _identity(command) | {"target_id": target, "resolved": {"messages": {target: message.payload()}}}


def click_data(message, label, custom_id):
    buttons = [button for button in message.buttons if custom_id in (None, button.custom_id)]
    if label is not None:
        exact = [button for button in buttons if label in (button.label, button.emoji)]
        buttons = exact or [button for button in buttons if label in (button.label or "")]
    assert len(buttons) == 1, f"{len(buttons)} buttons match {label or custom_id!r} in {message.buttons}"
    assert buttons[0].custom_id and not buttons[0].disabled, f"{buttons[0]} is a link or disabled"
    return {"component_type": components.BUTTON, "custom_id": buttons[0].custom_id}


def select_data(member, message, values, custom_id):
    selects = [select for select in message.selects if custom_id in (None, select["custom_id"])]
    assert len(selects) == 1, f"{len(selects)} selects match {custom_id!r} in {message.selects}"
    select = selects[0]
    assert not select.get("disabled"), "The select is disabled"
    assert select.get("min_values", 1) <= len(values) <= select.get("max_values", 1), "Wrong number of values"
    data = {"component_type": select["type"], "custom_id": select["custom_id"]}
    if select["type"] == components.STRING_SELECT:
        return data | {"values": [_chosen(select["options"], "label", value) for value in values]}
    resolved = defaultdict(dict)
    return data | {"values": [_resolve(member, value, resolved) for value in values], "resolved": resolved}


def modal_data(modal, values):
    unused = dict(values)

    def submitted(component, label=None):
        kind = component["type"]
        if kind == components.ACTION_ROW:
            return {"type": kind, "components": [submitted(child) for child in component["components"]]}
        if kind == components.LABEL:
            return {"type": kind, "component": submitted(component["component"], component["label"])}
        if kind == components.TEXT_DISPLAY:
            return {"type": kind}
        label = label or component.get("label")
        value = unused.pop(component["custom_id"], unused.pop(label, component.get("value") or ""))
        assert value or not component.get("required", True), f"{label!r} is required"
        field = {"type": kind, "custom_id": component["custom_id"]}
        if kind == components.TEXT_INPUT:
            fits = component.get("min_length", 0) <= len(value) <= component.get("max_length", 4000)
            assert fits or not value, f"{label!r} does not take {len(value)} characters"
            return field | {"value": value}
        chosen = [value] if value and isinstance(value, str) else value
        return field | {"values": [_chosen(component["options"], "label", one) for one in chosen]}

    fields = [submitted(component) for component in modal["components"]]
    assert not unused, f"The modal has no fields {list(unused)}: {modal}"
    return {"custom_id": modal["custom_id"], "components": fields}


def _identity(command):
    return {key: command[key] for key in ("id", "name", "type", "guild_id") if key in command}


def _chosen(choices, name_key, value):
    by_name = {choice[name_key]: choice["value"] for choice in choices}
    if value in by_name.values():
        return value
    assert value in by_name, f"{value!r} is not among {by_name}"
    return by_name[value]


def _option_value(member, option, value, resolved):
    name, kind = option["name"], option["type"]
    if "choices" in option:
        return _chosen(option["choices"], "name", value)
    if kind == ATTACHMENT:
        attachment = Attachment(member.discord, *value)
        resolved["attachments"][str(attachment.id)] = attachment.payload()
        return str(attachment.id)
    if kind not in PYTHON_TYPES:
        if allowed := option.get("channel_types"):
            assert value.payload()["type"] in allowed, f"{name} does not take {value}"
        return _resolve(member, value, resolved)
    assert type(value) in PYTHON_TYPES[kind], f"{name} does not take {value!r}"
    if kind == STRING:
        fits = option.get("min_length", 1) <= len(value) <= option.get("max_length", 6000)
        assert fits, f"{name} does not take {len(value)} characters"
    else:
        fits = option.get("min_value", value) <= value <= option.get("max_value", value)
        assert fits, f"{value} is out of range for {name}"
    return value


def _resolve(member, target, resolved):
    key = str(target.id)
    if target.id in member.guild.roles:
        resolved["roles"][key] = target.payload()
    elif target.id in member.guild.members:
        resolved["users"][key] = target.user.payload()
        resolved["members"][key] = target.partial_payload()
    else:
        resolved["channels"][key] = target.payload() | {"permissions": str(target.permissions_for(member))}
    return key
