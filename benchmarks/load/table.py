"""The figures beside their targets, as rows of Markdown."""

HEAD = "| Figure | Moothall | Compared with | Target | Met |\n|---|---|---|---|---|"
# Resident size moves a little by itself, so "not growing" needs a margin.
_GROWTH_MARGIN = 1.02


def steady_rows(bot, relay):
    yield _ratio("CPU per statement", bot.cpu_ms, relay.cpu_ms, "{:.1f} ms", "relay", 4)
    yield _ratio(
        "Step ready to posted, p99, pace aside", bot.delay_p99, relay.delay_p99, "{:.2f} s", "relay", 1.25
    )
    yield _row(
        "Command acknowledged, p99 (worst)",
        f"{bot.ack_p99:.3f} s ({bot.ack_worst:.3f} s)",
        f"relay {relay.ack_p99:.3f} s ({relay.ack_worst:.3f} s)",
        "≤ 0.5 s (3 s)",
        bot.ack_p99 <= 0.5 and bot.ack_worst <= 3,
    )
    yield _limit("Discord requests per statement", bot.requests, relay.requests, "{:.2f}", 1.5)
    yield _limit("Memory, peak", bot.megabytes, relay.megabytes, "{:.0f} MB", 190)


def study_rows(studying, plain, relay):
    figure = "With readings, members and Japanese"
    yield _ratio(f"{figure}: CPU per statement", studying.cpu_ms, plain.cpu_ms, "{:.1f} ms", "without:", 2)
    yield _ratio(f"{figure}: p99", studying.delay_p99, relay.delay_p99, "{:.2f} s", "relay", 1.25)
    figure = "The same, without the 2 s for gathering a member's messages"
    yield _ratio(figure, studying.delay_p99_gathering_aside, relay.delay_p99, "{:.2f} s", "relay", 1.25)


def scale_rows(many, few):
    figure = "With them, a core's share for ten times the debates"
    yield _ratio(
        figure, *(run.cpu_ms * run.per_second / 10 for run in (many, few)), "{:.1f}%", "a tenth:", 12
    )


def wave_rows(sizes, per_wave):
    figure = f"Memory after {per_wave * len(sizes)} debates have ended"
    yield _ratio(figure, sizes[-1], sizes[0], "{:.1f} MB", f"after {per_wave}:", _GROWTH_MARGIN)


def round_rows(early, late):
    yield _ratio("CPU per statement, round 30", late.cpu_ms, early.cpu_ms, "{:.1f} ms", "round 3:", 1.5)
    figure = "Prompt tokens per statement, round 30"
    yield _ratio(figure, late.prompt_tokens, early.prompt_tokens, "{:.0f}", "round 3:", 1.5)


def startup_rows(empty, full, stored):
    yield _ratio(f"Start-up with {stored:,} finished debates", full, empty, "{:.2f} s", "with none:", 1.2)


def _ratio(figure, value, base, unit, base_name, most):
    ours, theirs = f"{unit.format(value)} ({value / base:.2f} ×)", f"{base_name} {unit.format(base)}"
    return _row(figure, ours, theirs, f"≤ {most} ×", value <= most * base)


def _limit(figure, value, relay, unit, most):
    return _row(
        figure, unit.format(value), f"relay {unit.format(relay)}", f"≤ {unit.format(most)}", value <= most
    )


def _row(figure, ours, theirs, target, is_met):
    return f"| {figure} | {ours} | {theirs} | {target} | {'yes' if is_met else '**no**'} |"
