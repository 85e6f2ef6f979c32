"""Link traces: reading them, a scenario's keys, and their replay by the emulator's lane on a clock of its own."""

import gzip
import itertools
import json
import random
import subprocess
from collections import Counter, deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import public_data

from scmptcp import link_traces, scenario
from scmptcp.errors import BadInputError
from scmptcp.paths import TOOLS

RATE, DELAY = b"1\n1\n2\n4\n4\n4\n", b"10\n12.5\n22.5\n"


def written(folder, data, name="trace.txt"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else "".join(f"{n}\n" for n in data).encode())
    return folder / name


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r").rstrip(),
        lambda data: b"# recorded at sea\n\n" + data.replace(b"\n", b" \t\n\n"),
        lambda data: b"".join(b"%.18e\n" % float(word) for word in data.split()),
    ],
)
def test_a_trace_reads_the_same_however_it_was_saved(tmp_path, saved):
    for read, data, mean in ((link_traces.read_rate, RATE, 18), (link_traces.read_delay, DELAY, 15)):
        assert read(written(tmp_path, saved(data))) == (clean := read(written(tmp_path, data)))
        assert clean.mean == pytest.approx(mean)


@pytest.mark.parametrize(
    ("read", "data", "complaint"),
    [
        (link_traces.read_rate, b"\n# nothing\n", "holds no number"),
        (link_traces.read_rate, b"0\n0\n", "takes no time"),
        (link_traces.read_rate, b"12\n\n16\n14\n", "line 4: 14 comes after 16"),
        (link_traces.read_rate, b"0.001\n", "line 1: expected a whole number of milliseconds"),
        (link_traces.read_rate, b"1700000000000\n", "line 1: .* since the start"),
        (link_traces.read_rate, b"1\n2 48.5\n", 'line 2: .* found "2 48.5"'),
        (link_traces.read_rate, b"60000\n", "mean rate is 0.0002 Mbit/s"),
        (link_traces.read_rate, gzip.compress(RATE)[:-9], "damaged gzip"),
        (link_traces.read_rate, RATE.decode().encode("utf-16"), "line 1: not UTF-8"),
        (link_traces.read_rate, b"1\n" * 11, "line 11: more than the limit of 10 values"),
        (link_traces.read_rate, gzip.compress(b" " * 2000), "unpacks to more than the limit"),
        (link_traces.read_delay, b"12\n-1\n", "line 2: expected one delay from 0 to 10,000 ms"),
        (link_traces.read_delay, b"12,5\n", 'line 1: .* such as 12.5, found "12,5"'),
        (link_traces.read_delay, b"nan\n", "line 1: expected one delay"),
    ],
)
def test_a_bad_trace_is_refused_with_its_line_and_cause(tmp_path, monkeypatch, read, data, complaint):
    monkeypatch.setattr(link_traces, "MAX_VALUES", 10)
    monkeypatch.setattr(link_traces, "MAX_BYTES", 1000)
    with pytest.raises(BadInputError, match=f"trace.txt: .*{complaint}"):
        read(written(tmp_path, data))


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.sampled_from([RATE, DELAY, gzip.compress(RATE, mtime=0)]), st.integers(0, 30), st.binary(max_size=4))
def test_a_mutated_trace_is_read_or_refused(tmp_path_factory, data, place, noise):
    path = written(tmp_path_factory.getbasetemp(), data[:place] + noise + data[place + 1 :])
    for read in (link_traces.read_rate, link_traces.read_delay):
        try:
            assert 0 <= read(path).mean <= 1e6
        except BadInputError as error:
            assert str(error).startswith(f"{path}: ") and str(error).isprintable()


def with_access(folder, **access):
    for name, data in (("rate", RATE), ("up", b"2\n"), ("delay", DELAY)):
        written(folder, data, name)
    document = {
        "topology": {"lattice": {"rows": 1, "cols": 2, "mbps": 50, "delayMs": 1}},
        "access": access,
        "maxSubflows": 1,
        "durationS": 3,
        "connections": [{"from": ["1"], "to": ["2"]}],
    }
    return scenario.load(str(written(folder, json.dumps(document).encode(), "traced.json")))


@pytest.mark.parametrize(
    ("access", "figures"),
    [
        ({"rateTrace": "rate", "delayTrace": "delay"}, (18, 18, 15)),
        ({"rateTrace": "rate", "upRateTrace": "up", "delayMs": 3}, (18, 6, 3)),
        ({"rateTrace": "rate", "delayTrace": "delay", "mbps": 9, "upMbps": 2, "delayMs": 30}, (9, 2, 30)),
        ({"mbps": 9, "delayMs": 3, "jitterMs": 2}, (9, 9, 3)),
    ],
)
def test_a_figure_that_is_not_given_is_the_mean_of_a_trace_beside_the_scenario(tmp_path, access, figures):
    read = with_access(tmp_path, **access)
    assert (*read.connections[0].access_rates(), read.access_delay_ms) == pytest.approx(figures)
    assert read.replay


@pytest.mark.parametrize(
    ("access", "complaint"),
    [
        ({"rateTrace": "absent"}, r"access\.rateTrace: .*absent: no such file"),
        ({"rateTrace": "delay"}, r"access\.rateTrace: .*delay: line 2: expected a whole number"),
        ({"delayTrace": "."}, "cannot be read"),
        ({"delayTrace": "a\0"}, "expected a file's path"),
        ({"jitterMs": 4}, "a delay of 3 ms cannot vary by 4 ms"),
        ({"delayStepMs": 4}, 'no effect without "delayTrace"'),
        ({"jitterMs": 1, "variesAt": "sender"}, 'expected "both" or "senders"'),
    ],
)
def test_bad_keys_are_refused(tmp_path, access, complaint):
    with pytest.raises(BadInputError, match=complaint):
        with_access(tmp_path, mbps=9, delayMs=3, **access)


@pytest.mark.tools
def test_the_simulator_plays_the_mean_and_says_so(tmp_path, capsys):
    from scmptcp.sim import runner

    pair = with_access(tmp_path, rateTrace="rate", delayTrace="delay"), with_access(tmp_path, mbps=18, delayMs=15)
    traced, steady = runner.run([runner.Job(each, "shortest") for each in pair])
    assert traced["totalMbps"] == steady["totalMbps"] > 0
    assert capsys.readouterr().err.count("mean rate and delay") == 1


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    """Gives the millisecond at which each frame arrives. A frame is its millisecond of offering and its bytes."""
    folder = tmp_path_factory.mktemp("lane")
    sources = [TOOLS / "lab" / name for name in ("test/play.c", "lane.c", "variation.c")]
    flags = ["-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover"]
    subprocess.run(["gcc", *flags, "-o", folder / "play", *sources], check=True)

    def arrivals(frames, rate=None, delay=None, *, scale=1, delay_ms=0, step_ms=10, jitter_ms=0, seed=1):
        files = [written(folder, each.values, name) if each else "-" for name, each in (("r", rate), ("d", delay))]
        means = round((rate.mean * scale if rate else 1e6) * 1e6), round((delay.mean if delay else delay_ms) * 1e6)
        command = [folder / "play", *files, *map(str, (*means, step_ms, jitter_ms, seed))]
        offers = "".join(f"{at_ms} {size}\n" for at_ms, size in frames)
        words = subprocess.run(command, input=offers, capture_output=True, text=True, check=True).stdout.split()
        assert words[::2] == [*map(str, range(len(frames)))], "frames were lost or reordered"
        return [*map(int, words[1::2])]

    return arrivals


def chance_by_chance(times, chance_bytes, frames):
    """The format's meaning, played the slow way: what a chance does not use is lost."""
    waiting, left_at = deque([*frame] for frame in frames), []
    for now in (start + time for start in itertools.count(0, times[-1]) for time in times):
        room = chance_bytes
        while room and waiting and waiting[0][0] <= now:
            taken = min(room, waiting[0][1])
            room, waiting[0][1] = room - taken, waiting[0][1] - taken
            if not waiting[0][1]:
                waiting.popleft()
                left_at.append(now)
        if not waiting:
            break
    return left_at


@pytest.mark.parametrize("seed", range(12))
def test_each_frame_leaves_at_the_chance_that_the_trace_gives_it(tmp_path, play, seed):
    dice = random.Random(seed)
    period_ms, scale = dice.choice([1, 8, 40, 200]), dice.choice([1, 0.2, 2])
    times = sorted([period_ms, *dice.choices(range(period_ms + 1), k=dice.randrange(12))])
    offered = itertools.accumulate(dice.choice([0, 0, 0, 0, 1, 3, 90]) for _ in range(150))
    frames = [(at_ms, dice.choice([60, 750, 1500, 1514])) for at_ms in offered]
    rate = link_traces.read_rate(written(tmp_path, times))
    assert play(frames, rate, scale=scale) == chance_by_chance(times, round(1500 * scale), frames)


def test_each_frame_has_the_delay_of_its_step_unless_it_would_overtake(tmp_path, play):
    delays = [30, 12, 12, 70, 5, 0, 9]
    due = [at_ms + delays[at_ms // 20 % len(delays)] for at_ms in range(0, 400, 3)]
    delay = link_traces.read_delay(written(tmp_path, delays))
    arrived = play([(at_ms, 60) for at_ms in range(0, 400, 3)], delay=delay, step_ms=20)
    # The frame's own length takes it just past the millisecond.
    assert {got - wanted for got, wanted in zip(arrived, itertools.accumulate(due, max), strict=True)} <= {0, 1}


def test_jitter_is_even_bounded_seeded_and_keeps_the_order(play):
    sparse = [(20 * number, 60) for number in range(1000)]
    arrived = play(sparse, delay_ms=20, jitter_ms=5)
    counts = Counter(at_ms - 20 * number for number, at_ms in enumerate(arrived))
    assert sorted(counts) == [*range(16, 26)] and min(counts.values()) > 70
    assert arrived == play(sparse, delay_ms=20, jitter_ms=5) != play(sparse, delay_ms=20, jitter_ms=5, seed=2)
    assert len(set(play([(number // 2, 60) for number in range(200)], delay_ms=20, jitter_ms=20))) > 10


def test_a_real_starlink_link_is_replayed_packet_for_packet(play):
    rate_file, delay_file = (public_data.path(f"leocc-starlink-{name}") for name in ("rate.txt.gz", "delay.txt"))
    rate, delay = link_traces.read_rate(rate_file), link_traces.read_delay(delay_file)
    assert (round(rate.mean, 1), round(delay.mean, 1)) == (48.7, 10.7)
    times = [*map(int, gzip.decompress(rate_file.read_bytes()).split()[:20_000])]
    assert play([(0, 1500)] * len(times), rate) == times
