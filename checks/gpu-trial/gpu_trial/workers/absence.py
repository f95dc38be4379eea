"""Records that a stage passed over something that is not installed."""

import sys

from gpu_trial import journal

journal.record(sys.argv[1], "passed over", problem="it is not installed")
