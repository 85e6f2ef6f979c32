"""What the demo tells and draws of its failover, from a made-up run."""

from scmptcp import demo_failover, demo_picture, scenario

PLAYED = scenario.load(demo_failover.SCENARIO)
PICTURE = """\
  Before                                 After
  1 . . .  2 . . .  3 . . .  4           1 . . .  2 aaaaa  3 . . .  4
  .        .        .        .           .        a        a        .
  5 . . .  6 aaaaa  7 . . .  8           5 . . .  6   X    7 . . .  8
  .        b        a        .           .        b        a        .
  9 . . . 10 bbbbb 11 . . . 12           9 . . . 10 bbbbb 11 . . . 12
  .        .        .        .           .        .        .        .
 13 . . . 14 . . . 15 . . . 16          13 . . . 14 . . . 15 . . . 16"""


def told(before, after):
    def subflows(paths):
        return [{"srcPort": port, "path": path.split("-")} for port, path in paths.items()]

    connection = {"mbps": 44, "mbpsBySecond": [9] * 4 + [46] * 3 + [20] * 8, "subflows": subflows(after)}
    run = {
        "connections": [{"name": "A", "intact": True, "fellBack": False, "longestPauseMs": 120, **connection}],
        "snapshot": [subflows(before)],
        "linkFailures": [{"a": "6", "b": "7", "downS": 7.001, "upS": None}],
        "intact": True,
        "cpuLimited": False,
        "latenessP99Ms": 2,
        "switchWaitP90Ms": 1,
        "warnings": [],
    }
    return demo_failover.text(demo_failover.summarise(run), PLAYED)


def test_the_story_and_the_picture_follow_each_subflow_by_its_port():
    text = told({1: "6-7-11", 2: "6-10-11"}, {2: "6-10-11", 1: "6-2-3-7-11"})
    assert "open 1 more. Together they carried 46.0 Mbit/s" in text and "then carried 44.0 Mbit/s" in text
    assert "Subflow a was moved from 6-7-11 to 6-2-3-7-11" in text and "Subflow b" not in text
    assert text.endswith(PICTURE)


def test_a_subflow_that_was_replaced_is_not_said_to_have_moved():
    text = told({1: "6-7-11", 2: "6-10-11"}, {2: "6-10-11", 3: "6-10-11"})
    assert "No subflow was moved." in text and "10 bcbcb 11" in text


def test_a_bar_is_as_high_as_its_second_s_rate():
    assert demo_picture.bars([60, 0, 30], 1)[1:] == [
        "    60 | ###",
        "    50 | ###",
        "    40 | ###",
        "    30 | ###     ###",
        "    20 | ###     ###",
        "    10 | ###     ###",
        "     0 +------X-----",
        "second    0   1   2",
    ]
