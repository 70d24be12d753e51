"""Times the counterparts of the jobs in benchmarks/sweep.

usage: python sklearn_sweep.py LIMIT_SECONDS

Each line of input is a JSON object with a job, the path of its matrix, and k. Each
line of output is the least seconds of several runs, or null past the limit. Where
scikit-learn has several solvers, the fastest counts.
"""

import json
import math
import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from multiprocessing.connection import Connection
from typing import TypeAlias

import numpy as np
import scipy.io
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, cg, eigsh
from scipy.spatial import cKDTree
from sklearn import cluster, metrics, neighbors
from sklearn.cluster._spectral import cluster_qr, discretize
from sklearn.manifold import SpectralEmbedding
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

Dense: TypeAlias = NDArray[np.float64]
Timed = Callable[[], object]
SOLVERS = ("amg", "arpack", "lobpcg")


class Input:
    """A job's matrix, with what can be made of it before the clock starts."""

    def __init__(self, path: str, k: int) -> None:
        is_dense = path.endswith(".npy")
        self.x = np.load(path) if is_dense else scipy.io.mmread(path).tocsr()
        self.n, self.k = self.x.shape[0], k
        self.labels = np.arange(self.n) % k

    @cached_property
    def laplacian(self) -> sparse.csr_matrix:
        return csgraph.laplacian(self.x, normed=True).tocsr()

    @cached_property
    def affinity(self) -> sparse.csr_matrix:
        return (sparse.eye(self.n) - self.laplacian).tocsr()

    @cached_property
    def block(self) -> Dense:
        return np.random.default_rng(0).normal(size=(self.n, 16))


def search(
    metric: str, algorithm: str = "brute", k: int = 10
) -> neighbors.NearestNeighbors:
    return neighbors.NearestNeighbors(
        n_neighbors=k, metric=metric, algorithm=algorithm, n_jobs=-1
    )


def weighted(distances: sparse.csr_matrix) -> object:
    distances.data = np.exp(-(distances.data**2))
    return with_components(distances.maximum(distances.T))


def with_components(weights: sparse.csr_matrix) -> object:
    return csgraph.connected_components(weights, directed=False)


def knn_graph(x: Dense, metric: str = "euclidean") -> sparse.csr_matrix:
    return search(metric, "auto").fit(x).kneighbors_graph(mode="distance")


def epsilon_graph(x: Dense) -> object:
    index = search("euclidean", "auto", 7).fit(x)
    radius = 1.01 * np.quantile(index.kneighbors()[0][:, -1], 0.95)
    return with_components(index.radius_neighbors_graph(radius=radius))


def cuts(i: Input) -> object:
    members = sparse.csr_matrix((np.ones(i.n), (np.arange(i.n), i.labels)))
    return members.T @ (i.x @ members)


def spectral(i: Input, solver: str, affinity: str) -> Timed:
    model = cluster.SpectralClustering(
        i.k, affinity=affinity, eigen_solver=solver, random_state=0, n_jobs=-1
    )
    return lambda: model.fit(i.x)


def spread(i: Input) -> Timed:
    known = np.where(np.arange(i.n) < 10 * i.k, i.labels, -1)
    model = LabelSpreading("knn", n_neighbors=10, alpha=0.99, max_iter=9999, n_jobs=-1)
    return lambda: model.fit(i.x, known)


def solves(i: Input, sources: Dense, walks: int, rtol: float) -> Timed:
    s = i.affinity
    system = LinearOperator(
        s.shape, lambda v: v - 0.85 * (s @ v if walks == 1 else s @ (s @ v))
    )
    return lambda: [cg(system, y, rtol=rtol) for y in sources]


def predict(i: Input) -> Timed:
    model = neighbors.KNeighborsClassifier(8, n_jobs=-1).fit(i.x, i.labels)
    return partial(model.predict, i.x + 0.01)


def counterparts(i: Input) -> dict[str, Callable[[], Timed]]:
    """Each entry prepares a job, and returns the call that is timed."""
    x, k, n = i.x, i.k, i.n
    lanczos = partial(eigsh, k=k, tol=1e-8)
    other = np.arange(n) % (k + 1)
    direct: dict[str, Timed] = {
        "tree": lambda: cKDTree(x).query(x, 11, workers=-1),
        "tree manhattan": lambda: cKDTree(x).query(x, 11, p=1, workers=-1),
        "tree query": lambda: cKDTree(x).query(x + 0.01, 10, workers=-1),
        "scan": lambda: search("euclidean").fit(x).kneighbors(),
        "scan cosine": lambda: search("cosine").fit(x).kneighbors(),
        "scan manhattan": lambda: search("manhattan").fit(x).kneighbors(),
        "scan query": lambda: search("euclidean").fit(x).kneighbors(x + 0.01),
        "within": lambda: (tree := cKDTree(x)).sparse_distance_matrix(
            tree, math.sqrt(5 / n), output_type="ndarray"
        ),
        "knn graph": lambda: weighted(knn_graph(x)),
        "epsilon graph": lambda: epsilon_graph(x),
        "full graph": lambda: metrics.pairwise.rbf_kernel(x),
        "distance graph": lambda: weighted(knn_graph(x, "precomputed")),
        "affinity graph": lambda: with_components((x + x.T) / 2),
        "cuts": lambda: cuts(i),
        "laplacian": lambda: csgraph.laplacian(x, normed=True).tocsr(),
        "unit rows": lambda: normalize(x),
        "k-means": lambda: cluster.KMeans(k, random_state=0).fit(x),
        "ari": lambda: metrics.adjusted_rand_score(i.labels, other),
        "nmi": lambda: metrics.normalized_mutual_info_score(i.labels, other),
        "assign kmeans": lambda: cluster.k_means(x, k, n_init=10, random_state=0),
        "assign qr": lambda: cluster_qr(x),
        "assign discretize": lambda: discretize(x, random_state=0),
        "assign gmm": lambda: GaussianMixture(
            k, covariance_type="full" if k <= 16 else "diag", random_state=0
        ).fit_predict(x),
        "embed": lambda: SpectralEmbedding(k, n_neighbors=10, n_jobs=-1).fit(x),
    }
    prepared: dict[str, Callable[[], Timed]] = {
        "neighbor graph": lambda: partial(lambda g: weighted(g.copy()), knn_graph(x)),
        "product": lambda: partial(i.laplacian.dot, i.block),
        "lanczos": lambda: partial(lanczos, i.affinity, which="LA"),
        "largest": lambda: partial(lanczos, i.laplacian, which="LA"),
        "shift-invert": lambda: partial(lanczos, i.laplacian.tocsc(), sigma=-1e-6),
        "interior": lambda: partial(lanczos, i.laplacian.tocsc(), sigma=0.5),
        "spread": lambda: spread(i),
        "rank": lambda: solves(i, np.eye(20, n), 1, 1e-6),
        "rank rdp": lambda: solves(i, np.eye(20, n), 2, 1e-6),
        "scores": lambda: solves(i, i.block.T.copy(), 1, 1e-9),
        "predict": lambda: predict(i),
    }
    for solver in SOLVERS:
        prepared[f"spectral {solver}"] = partial(
            spectral, i, solver, "nearest_neighbors"
        )
        prepared[f"spectral full {solver}"] = partial(spectral, i, solver, "rbf")
        prepared[f"spectral graph {solver}"] = partial(
            spectral, i, solver, "precomputed"
        )
    return prepared | {name: partial(lambda f: f, f) for name, f in direct.items()}


def work(job: str, path: str, k: int, answers: Connection) -> None:
    """Says when the clock starts, and then sends the seconds of each run."""
    warnings.simplefilter("ignore")
    call = counterparts(Input(path, k))[job]()
    answers.send(0.0)
    while True:
        started = time.perf_counter()
        call()
        answers.send(time.perf_counter() - started)


def measure(job: str, path: str, k: int, limit: float) -> float:
    processes = multiprocessing.get_context("fork")
    answers, sender = processes.Pipe(duplex=False)
    child = processes.Process(target=work, args=(job, path, k, sender))
    child.start()
    sender.close()
    runs: list[float] = []
    answers.recv()
    while len(runs) < 7 and sum(runs) < 0.5 and answers.poll(limit):
        runs.append(answers.recv())
    child.kill()
    child.join()
    return min(runs, default=math.inf)


def main() -> None:
    for line in sys.stdin:
        request, least = json.loads(line), math.inf
        jobs = [request["job"]]
        if request["job"].startswith("spectral"):
            jobs = [f"{request['job']} {solver}" for solver in SOLVERS]
        for job in jobs:
            limit = min(float(sys.argv[1]), 2 * least + 0.2)
            least = min(least, measure(job, request["path"], request["k"], limit))
        print(json.dumps(least if least < math.inf else None), flush=True)


if __name__ == "__main__":
    main()
