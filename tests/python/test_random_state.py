"""Seeds, states and pickles of RandomState, the bit generator and Generator."""

import copy
import inspect
import pickle
import threading

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from clarray.random import Generator, Philox4x3210, RandomState, SeedSequence, default_rng
from reference import assert_same
from samples import grid

# The first samples from seed 5. Programs rely on a seed, so these must never change.
FLOATS = {
    "beta": ((2, 3), [0.623512, 0.344843, 0.240441]),
    "chisquare": ((0.7,), [0.00474476, 0.00497609, 2.10243]),
    "exponential": ((3,), [7.99036, 5.57054, 1.11835]),
    "f": ((1, 0.8), [0.307402, 0.444385, 0.583613]),
    "gamma": ((0.1, 2), [2.33693e-11, 5.76204e-09, 0.126743]),
    "gumbel": ((1, 2), [-0.959248, -0.23776, 2.97352]),
    "laplace": ((1, 2), [4.94061, 3.3274, 0.0515565]),
    "logistic": ((1, 2), [6.1824, 4.3741, -0.589174]),
    "lognormal": ((1, 2), [1.16374, 21.7799, 17.2994]),
    "noncentral_chisquare": ((0.5, 2), [0.522709, 9.99647e-05, 5.77263]),
    "noncentral_f": ((3, 7, 30), [5.36117, 15.8078, 4.31383]),
    "pareto": ((0.5,), [204.801, 40.005, 1.10763]),
    "power": ((0.4,), [0.0012829, 0.00963726, 0.393783]),
    "random_sample": ((), [0.765982, 0.069707, 0.983737]),
    "rayleigh": ((2,), [4.61602, 3.85419, 1.72692]),
    "standard_cauchy": ((), [4.49317, 1.87208, -0.674173]),
    "standard_exponential": ((), [2.66345, 1.85685, 0.372782]),
    "standard_gamma": ((0.9,), [0.299391, 0.114125, 2.58275]),
    "standard_normal": ((), [1.54345, 0.722825, 2.80385]),
    "standard_t": ((0.5,), [-1.307, 0.471794, 10.7329]),
    "triangular": ((1, 2, 5), [1.74676, 2.12736, 2.87125]),
    "vonmises": ((0, 1e-9), [2.70361, 2.16038, -1.18636]),
    "wald": ((2, 3), [1.41696, 4.56781, 0.955538]),
    "weibull": ((0.5,), [7.09399, 3.44788, 0.138966]),
}
USUAL = ("beta", "gamma", "random_sample", "standard_exponential", "standard_normal")


@pytest.mark.parametrize("name", grid(FLOATS, default=lambda name: name in USUAL))
def test_a_seed_keeps_its_floats(name):
    parameters, expected = FLOATS[name]
    samples = getattr(RandomState(5), name)(*parameters, size=1000, dtype="float32").get()
    assert_allclose(samples[:3], expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "arguments", "expected", "blocks"),
    [
        ("randint", (-5, 100, 9), [2, 11, 67, 67], 9),
        ("randint", ([-5] * 9, 100), [2, 11, 67, 67], 9),
        ("permutation", (1000,), [849, 348, 52, 825], 1),
        ("choice", (10**12, 9, False), [104927534729, 529994113054, 269007406369], 1),
        ("choice", (3, 9, True, numpy.float32([0.2, 0.3, 0.5])), [0, 0, 2, 2], 9),
        ("geometric", (0.4, 50), [6, 4, 1, 1], 50),
    ],
)
def test_a_seed_keeps_its_integers_and_its_pace(name, arguments, expected, blocks):
    state = RandomState(5)
    assert getattr(state, name)(*arguments).tolist()[: len(expected)] == expected
    assert state.get_state()["state"] == {"key": 5, "counter": blocks}


def test_long_seeds_and_dropout_keep_their_keys():
    assert RandomState(5).get_state()["masks"] == (12631478326263854183, 0)
    for seed in [1, 2], 2**70:
        key = SeedSequence(seed).generate_state(1, numpy.uint64)[0]
        assert RandomState(seed).get_state()["state"]["key"] == key


def draw(source):
    if isinstance(source, Philox4x3210):
        return source.random_raw(8).tolist()
    return source.random(8, "float32").tolist()


each_source = pytest.mark.parametrize("make", [RandomState, Philox4x3210, default_rng])


@each_source
def test_a_seed_repeats_and_nothing_else_does(make):
    source = make(1)
    first = draw(source)
    assert draw(make(1)) == first
    others = [source, make(2), make(None), make(None)]
    assert len({tuple(first), *(tuple(draw(other)) for other in others)}) == 5


@each_source
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_clone_goes_on_from_the_same_place_by_itself(make, clone):
    source = make(None)
    draw(source)
    twin = clone(source)
    assert type(twin) is type(source)
    assert [draw(twin), draw(twin)] == [draw(source), draw(source)]


@each_source
def test_pickles_name_no_private_module(make):
    assert b"clarray.random._" not in pickle.dumps(make(0))


def test_going_back_to_a_state_repeats_numbers_and_masks():
    state = RandomState(1)
    draw(state)
    state._masks.draw(3)
    saved = state.get_state()
    expected = draw(state), state._masks.draw(1)
    clarray.random.set_state(saved)
    assert clarray.random.get_state() == saved
    assert (draw(clarray.random), clarray.random.get_random_state()._masks.draw(1)) == expected


def test_the_state_of_a_bit_generator_can_be_assigned():
    rng, other = default_rng(1), default_rng(2)
    draw(rng)
    other.bit_generator.state = rng.bit_generator.state
    assert draw(other) == draw(rng)


def test_bad_states_change_nothing():
    state = RandomState(1)
    saved = state.get_state()
    with pytest.raises(TypeError, match="a dict, not tuple"):
        state.set_state(numpy.random.RandomState().get_state())
    with pytest.raises(ValueError, match="Philox4x3210"):
        state.set_state(numpy.random.PCG64().state)
    with pytest.raises(ValueError, match="64 bits"):
        state.set_state(saved | {"state": {"key": 2, "counter": -1}})
    assert state.get_state() == saved


def test_interfaces_can_share_one_stream():
    bits, alone = Philox4x3210(3), default_rng(SeedSequence(3))
    legacy = RandomState(bits)
    for source in Generator(bits), legacy, default_rng(legacy), default_rng(bits):
        assert draw(source) == draw(alone)
    assert default_rng(alone) is alone
    assert legacy._masks.draw(1) == RandomState(Philox4x3210(3))._masks.draw(1)


def test_skipped_bits_are_used_up():
    skipping, reading = Philox4x3210(4), Philox4x3210(4)
    assert skipping.random_raw(8, output=False) is None
    assert reading.random_raw(8).dtype == "int32"
    assert draw(skipping) == draw(reading)


def test_children_repeat_and_differ():
    parent = default_rng(5)
    family = [*parent.spawn(2), *pickle.loads(pickle.dumps(parent)).spawn(1), parent]
    drawn = [tuple(draw(member)) for member in family]
    assert len(set(drawn)) == 4
    assert [tuple(draw(child)) for child in default_rng(5).spawn(3)] == drawn[:3]


def test_threads_never_draw_the_same_numbers():
    rng, drawn = default_rng(6), []
    threads = [
        threading.Thread(target=lambda: drawn.extend([tuple(draw(rng)) for _ in range(50)]))
        for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(drawn)) == 150


def test_the_shared_state_starts_again_from_the_environment(monkeypatch):
    monkeypatch.setenv("CUPY_SEED", "7")
    clarray.random.reset_states()
    assert_same(clarray.random.rand(8, dtype="f"), RandomState(7).rand(8, dtype="f").get())


@pytest.mark.parametrize("name", ["Generator", "RandomState"])
def test_methods_start_with_numpys_parameters(name):
    ours, theirs = getattr(clarray.random, name), getattr(numpy.random, name)
    renamed = {"x": "a", "args": "size"} if name == "RandomState" else {}  # as in CuPy
    for method in dir(theirs):
        if method.startswith("_") or method == "bit_generator":
            continue
        expected, actual = (
            [renamed.get(it, it) for it in inspect.signature(getattr(kind, method)).parameters]
            for kind in (theirs, ours)
        )
        assert actual[: len(expected)] == expected, method
