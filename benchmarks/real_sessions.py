"""What real coding sessions leave in the store, written out for a judge who has not seen the code.

python -m benchmarks.real_sessions FOLDER [--every 2 --first 1]

FOLDER holds Claude Code's transcripts of one repository. It prints each memory with its session's
place among them, and then the brief that the next session would open with.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from winnowed import Brain
from winnowed.integrations.hooks.context import AgentView, at_start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.jsonl"))[options.first :: options.every]
    with tempfile.TemporaryDirectory() as name:
        store, chosen = Path(name) / "brain", Path(name) / options.folder.name
        chosen.mkdir()
        for each in files:
            shutil.copy(each, chosen)
        started = time.perf_counter()
        command = [sys.executable, "-m", "winnowed", f"--store={store}", "import", chosen]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        with Brain(store) as brain:
            memories = brain.memories()
            for each in memories:
                places = (n for n, file in enumerate(files) if file.stem in each.session_id)
                print(f"{next(places, 'a fork')} | {each.text}")
            brief = at_start(brain.scoped(project=memories[-1].project), AgentView("next"))
            print(f"\n{brief}\n\n{len(memories)} memories, and a brief of {len(brief)} characters.")
            print(f"{brain.stats().messages} messages were imported in {seconds:.0f} s.")


if __name__ == "__main__":
    main()
