"""Reading and checking the component trees of messages and modals."""

from typing import NamedTuple

from .errors import require, require_length

ACTION_ROW, BUTTON, STRING_SELECT, TEXT_INPUT, TEXT_DISPLAY, LABEL = 1, 2, 3, 4, 10, 18
SELECTS = (STRING_SELECT, 5, 6, 7, 8)
LINK_STYLE = 5


class Button(NamedTuple):
    label: str | None
    custom_id: str | None
    disabled: bool
    url: str | None
    emoji: str | None

    @classmethod
    def from_payload(cls, button):
        emoji = (button.get("emoji") or {}).get("name")
        disabled = bool(button.get("disabled"))
        return cls(button.get("label"), button.get("custom_id"), disabled, button.get("url"), emoji)


def walk(components):
    for component in components or ():
        yield component
        yield from walk(component.get("components"))
        yield from walk(component[key] for key in ("accessory", "component") if key in component)


def displayed_texts(components):
    return [component["content"] for component in walk(components) if component["type"] == TEXT_DISPLAY]


def is_interactive(components):
    return any(component.get("custom_id") for component in walk(components))


def check_message_components(components, *, version_two):
    if version_two:
        require_length(list(walk(components)), "components", 40)
        require_length("".join(displayed_texts(components)), "components", 4000)
    else:
        require_length(components, "components", 5)
        require(all(row["type"] == ACTION_ROW for row in components), "components", "Must be action rows.")
    for row in walk(components):
        if row["type"] == ACTION_ROW:
            types = [child["type"] for child in row.get("components") or ()]
            fits = (set(types) == {BUTTON} and len(types) <= 5) or (len(types) == 1 and types[0] in SELECTS)
            require(fits, "components", "A row holds one to five buttons, or one select.")
    _check_each(components)


def check_modal(modal):
    require_length(modal.get("custom_id"), "custom_id", 100, least=1)
    require_length(modal.get("title"), "title", 45, least=1)
    require_length(modal.get("components"), "components", 5, least=1)
    _check_each(modal["components"])


def _check_each(components):
    custom_ids = [component["custom_id"] for component in walk(components) if "custom_id" in component]
    require(len(set(custom_ids)) == len(custom_ids), "custom_id", "Component custom id cannot be duplicated")
    for component in walk(components):
        kind = component["type"]
        if kind == BUTTON:
            _check_button(component)
        elif kind in SELECTS:
            _check_select(component)
        elif kind == TEXT_INPUT:
            require_length(component.get("custom_id"), "custom_id", 100, least=1)
            require_length(component.get("label"), "label", 45)
            require_length(component.get("value"), "value", 4000)
            require_length(component.get("placeholder"), "placeholder", 100)
            require(1 <= component.get("max_length", 4000) <= 4000, "max_length", "Must be 1 to 4000.")
        elif kind == LABEL:
            require_length(component.get("label"), "label", 45, least=1)
            require_length(component.get("description"), "description", 100)


def _check_button(button):
    require_length(button.get("label"), "label", 80, least=0 if button.get("emoji") else 1)
    if button.get("style") == LINK_STYLE:
        require_length(button.get("url"), "url", 512, least=1)
        require(not button.get("custom_id"), "custom_id", "A link button cannot have a custom id.")
    else:
        require_length(button.get("custom_id"), "custom_id", 100, least=1)
        require(not button.get("url"), "url", "Only a link button has a URL.")


def _check_select(select):
    require_length(select.get("custom_id"), "custom_id", 100, least=1)
    require_length(select.get("placeholder"), "placeholder", 150)
    if select["type"] != STRING_SELECT:
        return
    options = select.get("options")
    require_length(options, "options", 25, least=max(1, select.get("max_values", 1)))
    require(len({option["value"] for option in options}) == len(options), "options", "Values must differ.")
    for option in options:
        require_length(option.get("label"), "options.label", 100, least=1)
        require_length(option.get("value"), "options.value", 100, least=1)
        require_length(option.get("description"), "options.description", 100)
