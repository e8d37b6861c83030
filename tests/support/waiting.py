import time


def wait_until(condition, seconds=30):
    """Returns the condition's first true value. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value
