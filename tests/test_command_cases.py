from benchmarks import commands


def test_the_benchmark_has_a_case_for_every_command():
    assert commands.without_a_case(commands.all_cases(counter=None)) == []
