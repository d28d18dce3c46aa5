"""Prints the fixed bugs of delta-rs's changelog in a seeded order.

python3 benches/changelog/draw.py CHANGELOG.md
"""

import random
import re
import sys
from pathlib import Path

if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    lists = "\n".join(re.findall(r"\*\*Fixed bugs:\*\*\n(.*?)(?=\n\*\*|\n## )", text, re.DOTALL))
    titles = {int(number): title for title, number in re.findall(r"^- (.*) \[\\#(\d+)\]", lists, re.MULTILINE)}
    numbers = sorted(titles)
    random.Random(1).shuffle(numbers)
    for number in numbers:
        print(number, titles[number])
