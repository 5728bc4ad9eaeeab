"""The parts of the quotation matcher. Its entry point is `bot.evidence.quotes`."""
