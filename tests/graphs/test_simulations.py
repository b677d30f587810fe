from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import kernelwire as kw
from kernelwire import graphs

# Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), table I: u by height on the centre line, Re 100.
GHIA = {0.1719: -0.10150, 0.2813: -0.15662, 0.5: -0.20581, 0.7344: 0.00332, 0.8516: 0.23151}


def play(name):
    return kw.Session(kw.load(Path(graphs.__file__).with_name(f"{name}.json")))


def test_the_r_pentomino_settles_at_generation_1103():
    session = play("life")
    before, after = session.run({"head_start": 1102}, write=False), session.step(write=False)
    assert (before["next_generation"], before["population"]) == (1102, 118)
    assert (after["next_generation"], after["population"]) == (1103, 116)
    # No glider has reached an edge, so wrapping around has played no part.
    assert (
        after["next_glow"][1:-1, 1:-1].astype(bool).sum() == after["next_glow"].astype(bool).sum()
    )


def test_the_simpler_cavity_takes_the_same_steps():
    simple = play("cavity_flow").run(steps=2, write=False)
    checked = play("cavity").run({"head_start": 80}, write=False)
    for name in ("next_u", "next_v", "next_p"):
        np.testing.assert_allclose(simple[name], checked[name], atol=1e-6)


def test_gray_scott_reaches_the_known_means_and_plays_on_with_new_rates():
    session = play("gray_scott")
    first = session.run(write=False)
    u, v = first["next_u"].astype(np.float64), first["next_v"].astype(np.float64)
    assert (u.mean(), v.mean()) == pytest.approx((0.99476, 0.0018725), rel=1e-4)

    def laplacian(x):
        return sum(np.roll(x, shift, axis) for shift in (-1, 1) for axis in (0, 1)) - 4 * x

    for _ in range(40):
        made = u * v * v
        u = u + 0.16 * laplacian(u) - made + 0.05 * (1 - u)
        v = v + 0.08 * laplacian(v) + made - (0.05 + 0.065) * v
    later = session.step(params={"feed.default": 0.05}, write=False)
    np.testing.assert_allclose([later["next_u"], later["next_v"]], [u, v], atol=1e-4)


def test_n_bodies_keep_their_energy_and_momentum():
    def invariants(result):
        bodies = result["next_bodies"][result["next_bodies"]["mass"] > 0]
        x, v, m = (bodies[name].astype(np.float64) for name in ("position", "velocity", "mass"))
        pairs = np.outer(m, m)[np.triu_indices(len(m), 1)]
        energy = m @ (v * v).sum(axis=1) / 2 - (pairs / np.hypot(pdist(x), 0.15)).sum()
        assert result["energy"] == pytest.approx(energy, abs=1e-5)
        return energy, m @ v, x

    session, params = play("n_bodies"), {"chance.shape": [256, 3], "heavy.default": 256}
    energy, momentum, start = invariants(session.run({"head_start": 1}, params, write=False))
    later = invariants(session.step({"speed": 400}, params, write=False))
    assert later[0] == pytest.approx(energy, rel=0.01)
    np.testing.assert_allclose(later[1], momentum, atol=1e-5)
    assert np.median(np.linalg.norm(later[2] - start, axis=1)) > 1


def test_the_cavity_has_ghias_profile():
    result = play("cavity").run(write=False)
    u, v = result["next_u"], result["next_v"]
    assert result["center_u"] == pytest.approx(GHIA[0.5], rel=0.03)
    profile = np.interp(list(GHIA), (np.arange(48) + 0.5) / 48, u[::-1, 23])
    np.testing.assert_allclose(profile, list(GHIA.values()), atol=0.006)
    divergence = np.diff(u, axis=1, prepend=0) + np.diff(v, axis=0, prepend=0)
    assert np.abs(divergence).max() < 1e-5
