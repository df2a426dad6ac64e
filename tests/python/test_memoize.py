import clarray


def test_memoize_calls_once_for_each_set_of_arguments_until_cleared():
    calls = []

    @clarray.memoize(for_each_device=True)
    def scaled(value, scale=1):
        calls.append((value, scale))
        return value * scale

    assert [scaled(2), scaled(2), scaled(2, scale=3), scaled(2, scale=3)] == [2, 2, 6, 6]
    clarray.clear_memo()
    assert scaled(2) == 2
    assert calls == [(2, 1), (2, 3), (2, 1)]
