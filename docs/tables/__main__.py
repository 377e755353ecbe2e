"""Write the generated figures into the README and the manual."""

import argparse
import sys
from pathlib import Path

from . import pages, routing


def main() -> int:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, metavar="PAGE", help="default: all")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if any differs")
    args = parser.parse_args()
    changed = False
    for page in args.pages or pages.PAGES:
        old = page.read_text(encoding="utf-8")
        new = pages.regenerated(old)
        if new != old:
            changed = True
            print(f"{page.name} is out of date" if args.check else f"rewriting {page.name}")
            if not args.check:
                page.write_text(new, encoding="utf-8")
    if changed and args.check:
        print(f"Run `python -m {__package__}`.")
        return 1
    if changed:
        routing.draw_family(pages.ROOT / "docs")
    return 0


if __name__ == "__main__":
    sys.exit(main())
