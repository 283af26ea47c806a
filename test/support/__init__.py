"""What the tests, the demo and the benchmark share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
