"""Holds the debates: python -m benchmarks.quality.generate DATA OUT [--model NAME] [--motions N...]

A debate that is already in OUT is not held again.
"""

import asyncio

from benchmarks.models import open_engine
from benchmarks.quality import product, transcripts
from benchmarks.quality.cases import load_case
from benchmarks.quality.options import build_parser


async def hold_all(options):
    with product.recording() as notes:
        async with open_engine(options.model) as deps:
            for number in options.motions:
                if not (path := transcripts.path_of(options.out, number)).exists():
                    transcripts.save(path, await product.debate(deps, load_case(options.data, number), notes))
                    print(path, flush=True)


def main():
    parser = build_parser(__doc__)
    parser.add_argument("--model", default="local")
    asyncio.run(hold_all(parser.parse_args()))


if __name__ == "__main__":
    main()
