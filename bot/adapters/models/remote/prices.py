"""What a call costs: the operator's own price, else the one that genai-prices ships with."""

from collections.abc import Callable, Mapping

from bot.adapters.models.remote.endpoint import Endpoint, is_loopback

# Google's fee on Gemini 3 and later, for a model that the list gives none for.
_USUAL_SEARCH_FEE = 0.014


class PriceList:
    def __init__(self, endpoint: Endpoint, own_prices: Mapping[str, tuple[float, ...]]) -> None:
        self._endpoint = endpoint
        names = [endpoint.label, endpoint.model]
        if endpoint.provider == "gemini":
            names += [f"gemini:models/{endpoint.model}", f"models/{endpoint.model}"]
        self._own = next(filter(None, map(own_prices.get, names)), None)
        self._published: Callable[[int, int, int], float] | None = None
        self._search_fee = _USUAL_SEARCH_FEE
        self.context_tokens: int | None = None

    def load(self) -> None:
        """Looks up the price, slowly but offline. The address says who bills; the name does not."""
        if self._endpoint.provider == "openai" and is_loopback(self._endpoint.host):
            return  # The list takes 13 MB, and knows no such server.
        from genai_prices import Usage, calc_price

        model, url = self._endpoint.model, self._endpoint.base_url
        try:
            if self._endpoint.provider == "gemini":
                listed = calc_price(Usage(), model, provider_id="google")
            else:
                listed = calc_price(Usage(), model, provider_api_url=url)
        except LookupError:
            return

        # Worked out for each call, as prices change with the date and with the prompt's length.
        def published(input_tokens: int, output_tokens: int, cached: int) -> float:
            usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached)
            return float(listed.model.calc_price(usage, listed.provider).total_price)

        self._published = published
        if self._endpoint.grounds:
            fee = listed.model.calc_price(Usage(web_searches=1), listed.provider).total_price
            self._search_fee = float(fee) or _USUAL_SEARCH_FEE
        self.context_tokens = listed.model.context_window

    @property
    def is_listed(self) -> bool:
        return self._published is not None

    def price(
        self, input_tokens: int, output_tokens: int, searches: int = 0, cached: int = 0
    ) -> float | None:
        """A call's cost in US dollars, if it is known. `cached` is a part of `input_tokens`."""
        # Every search is charged, since how much of the monthly allowance is left cannot be known.
        fees = searches * self._search_fee
        if self._own:
            fresh_rate, output_rate, cached_rate = (*self._own, self._own[0])[:3]
            read = (input_tokens - cached) * fresh_rate + cached * cached_rate
            return (read + output_tokens * output_rate) / 1_000_000 + fees
        return self._published(input_tokens, output_tokens, cached) + fees if self._published else None
