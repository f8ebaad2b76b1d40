"""CUDA arrays. It needs no pytest: `python3 python/tests/test_device.py` runs it too."""

import importlib
import os
import runpy
import unittest
from pathlib import Path

import numpy as np
import reference
from numpy.testing import assert_allclose, assert_array_equal

import ferrokern

# JAX would otherwise take most of the GPU's memory for itself.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
EXAMPLES = Path(__file__).parents[2] / "examples/python"


class Cases:
    is_mutable = True

    @classmethod
    def setUpClass(cls):
        if ferrokern.gpu_count() == 0:
            assert not os.environ.get("FERROKERN_REQUIRE_GPU"), "there is no GPU"
            raise unittest.SkipTest("there is no GPU")
        try:
            cls.xp = importlib.import_module(cls.module)
        except ImportError:
            raise unittest.SkipTest(f"{cls.module} is not installed") from None

    def put(self, values):
        return self.xp.asarray(values)

    def download(self, array):
        return np.asarray(array)

    def get(self, array):
        self.assertIs(type(array), type(self.put(np.ones(1, np.float32))))
        self.assertEqual(int(array.__dlpack_device__()[0]), 2)
        return self.download(array)

    def test_add(self):
        for dtype in (np.float32, np.int32, np.uint8):
            a, b = np.random.default_rng(0).integers(0, 200, (2, 5, 7, 3)).astype(dtype)
            assert_array_equal(
                self.get(ferrokern.add(self.put(a), self.put(b))), a + b, strict=True
            )
        a = reference.graph(9, np.float32, 1)
        assert_array_equal(self.get(ferrokern.add(self.put(a).T, self.put(a))), a.T + a)

    def test_mean(self):
        a = reference.graph(20, np.float32, 1)
        for view in (lambda x: x, lambda x: x.T[1:], lambda x: x[2:, 3:11], lambda x: x[::2, ::3]):
            for axis in (None, 0, 1):
                found = self.get(ferrokern.mean(view(self.put(a)), axis))
                assert_allclose(found, view(a).mean(axis, float), rtol=1e-6)
        cube = a.reshape(4, 10, 10)
        assert_allclose(self.get(ferrokern.mean(self.put(cube), (1, 2))), cube.mean((1, 2)), 1e-6)

    def test_weighted_mean(self):
        a, weights = reference.graph(12, np.float32, 0.7), reference.graph(12, np.float32, 1, 1)
        means, counted = ferrokern.mean(
            self.put(a), 1, weights=self.put(weights), finite_only=True, return_counted=True
        )
        expected = np.average(np.nan_to_num(a, posinf=0), 1, weights * np.isfinite(a))
        assert_allclose(self.get(means), expected, rtol=1e-6)
        assert_array_equal(self.get(counted), (weights * np.isfinite(a)).sum(1))

    def test_minplus(self):
        a, b = reference.graph(20, np.float32)[:7], reference.graph(20, np.float32, seed=1)
        found = ferrokern.minplus(self.put(a), self.put(b).T)
        assert_array_equal(self.get(found), reference.product(a, b.T), strict=True)

    def test_floyd_warshall_leaves_its_input(self):
        for dtype in (np.float32, np.int32):
            weights = reference.graph(30, dtype, 0.1)
            given = self.put(weights)
            found, trees = ferrokern.floyd_warshall(given, return_predecessors=True)
            found = reference.as_floats(self.get(found))
            assert_array_equal(found, reference.distances(weights))
            reference.check_trees(weights, found, self.get(trees), range(30))
            assert_array_equal(self.get(given), weights)

    def test_batches_and_lists(self):
        graphs = [reference.graph(n, np.float32, seed=i) for i, n in enumerate([6, 9, 6, 1])]
        found = ferrokern.floyd_warshall([self.put(graph) for graph in graphs])
        for graph, result in zip(graphs, found, strict=True):
            assert_array_equal(self.get(result), reference.distances(graph))
        alone = self.put(graphs[1])
        (lengths,), (trees,) = ferrokern.floyd_warshall([alone], return_predecessors=True)
        reference.check_trees(graphs[1], self.get(lengths), self.get(trees), range(9), -1)
        assert_array_equal(self.get(alone), graphs[1])
        batch = self.get(ferrokern.floyd_warshall(self.put(np.stack(graphs[::2]))))
        assert_array_equal(batch[1], reference.distances(graphs[2]))

    def test_out_is_written_where_it_lies(self):
        weights = reference.graph(16, np.float32)
        whole = self.put(weights)
        window = whole[:10, :10]
        if not self.is_mutable:
            with self.assertRaisesRegex(ValueError, "out cannot be changed"):
                ferrokern.floyd_warshall(window, out=window)
            return
        self.assertIs(ferrokern.floyd_warshall(window, out=window), window)
        weights[:10, :10] = reference.distances(weights[:10, :10])
        assert_array_equal(self.get(whole), weights)
        ferrokern.add(whole, whole, out=whole)
        assert_array_equal(self.get(whole), 2 * weights)
        ferrokern.Network(weights).distances(out=whole)
        assert_array_equal(self.get(whole), reference.distances(weights))

    def test_network(self):
        weights = reference.graph(25, np.float32, 0.15)
        network, expected = ferrokern.Network(weights), reference.distances(weights)
        sources = self.put(np.array([5, 2, 5], np.int32))
        assert_array_equal(self.get(network.distances(sources)), expected[[5, 2, 5]])
        found, sums = network.distances_along([2 * network.weights], like=sources)
        assert_array_equal(self.get(found), expected)
        assert_array_equal(self.get(sums), 2 * expected)
        trees = self.get(network.predecessors(like=sources))
        reference.check_trees(weights, expected, trees, range(25))
        doubled = network.with_weights(self.put(2 * network.weights))
        assert_array_equal(doubled.distances(), 2 * expected)

    def test_flows(self):
        network = ferrokern.Network(reference.graph(25, np.float32, 0.15))
        trips = np.random.default_rng(0).integers(0, 5, (2, 25)).astype(np.float32)
        found, expected = (network.flows(it, [5, 2]) for it in (self.put(trips), trips))
        assert_array_equal(self.get(found.arcs), expected.arcs)
        self.assertEqual(found.unreachable, expected.unreachable)

    def test_errors(self):
        cycle = self.put(np.array([[0, 1], [-2, 0]], np.float32))
        with self.assertRaises(ferrokern.NegativeCycleError):
            ferrokern.floyd_warshall(cycle)
        with self.assertRaisesRegex(ValueError, "b is in host memory.*move them"):
            ferrokern.add(cycle, np.ones((2, 2), np.float32))


class TestStandIn(Cases, unittest.TestCase):
    module = "stand_in"


class TestTorch(Cases, unittest.TestCase):
    module = "torch"

    def put(self, values):
        return self.xp.tensor(values, device="cuda")

    def download(self, array):
        return array.cpu().numpy()

    def test_work_follows_the_current_stream(self):
        a = self.xp.zeros(1 << 20, device="cuda")
        ferrokern.add(a, a)
        self.xp.cuda.synchronize()
        with self.xp.cuda.stream(self.xp.cuda.Stream()):
            self.xp.cuda._sleep(200_000_000)
            a += 1
            self.assertEqual((ferrokern.add(a, a) + 1).min().item(), 3)

    def test_the_negative_bit_is_resolved(self):
        negated = self.put(np.array([[1j]], np.complex64)).conj().imag
        self.assertEqual(ferrokern.add(negated, negated).item(), -2)
        self.assertEqual(ferrokern.add(negated.cpu(), negated.cpu()).item(), -2)
        with self.assertRaisesRegex(ValueError, "cannot be changed"):
            ferrokern.add(negated, negated, out=negated)

    def test_arrays_of_two_libraries(self):
        try:
            cupy = importlib.import_module("cupy")
        except ImportError:
            self.skipTest("cupy is not installed")
        ones = np.ones(5, np.float32)
        assert_array_equal(self.get(ferrokern.add(self.put(ones), cupy.asarray(ones))), 2 * ones)
        backwards = cupy.arange(5, dtype=np.float32)[::-1]
        assert_array_equal(self.get(ferrokern.add(self.put(ones), backwards)), [5, 4, 3, 2, 1])

    def test_molecules_example(self):
        example = runpy.run_path(str(EXAMPLES / "molecules.py"))
        hops = self.get(example["hops"](example["rings"]([3, 6], "cuda")))
        assert_array_equal(hops[1, 0], [0, 1, 2, 3, 2, 1])
        assert_array_equal(hops[0, 0], [0, 1, 1, np.inf, np.inf, np.inf])


class TestCuPy(Cases, unittest.TestCase):
    module = "cupy"

    def download(self, array):
        return array.get()

    def test_work_follows_the_current_stream(self):
        with self.xp.cuda.Stream(non_blocking=True):
            a = self.xp.zeros(1 << 26, np.float32)
            ferrokern.add(a, a)
            for _ in range(200):
                a += 1
            self.assertEqual(float(ferrokern.add(a, a).min()), 400)


class TestJax(Cases, unittest.TestCase):
    module = "jax.numpy"
    is_mutable = False

    def test_work_waits_for_its_input(self):
        a = self.xp.zeros(1 << 26, np.float32)
        for _ in range(200):
            a += 1
        self.assertEqual(float(ferrokern.add(a, a).min()), 400)


if __name__ == "__main__":
    unittest.main()
