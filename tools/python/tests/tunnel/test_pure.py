"""The C tests in tools/tunnel/test."""


def test_the_parsers_the_queue_and_the_roles_under_the_sanitizers(c_tests):
    c_tests.result()
