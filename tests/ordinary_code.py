"""Ordinary things that right answers do. Each is the body of a function, and checks itself."""

from textwrap import dedent, indent

from support import SUMS, sums_with

# The same course, with the limits that an author gets by default.
COURSE = {
    **SUMS,
    "assignments/sums/exercises.py": SUMS["assignments/sums/exercises.py"].replace(
        "cpu_seconds=0.2, memory_mb=200, output_mb=1, disk_mb=1", ""
    ),
}

FILES = """
    import os, pathlib, shutil, tempfile
    import numpy as np
    with tempfile.TemporaryDirectory() as name:
        home = pathlib.Path(name)
        (home / "a/b").mkdir(parents=True)
        (home / "a/b/one").write_text("1")
        shutil.copy(home / "a/b/one", home / "a/two")
        shutil.copy2(home / "a/two", home / "a/three")
        shutil.copytree(home / "a", home / "c")
        shutil.move(home / "c", home / "d")
        os.replace(home / "d/two", home / "d/four")
        (home / "d/four").chmod(0o600)
        os.remove(home / "d/three")
        with open(home / "d/four", "a") as file:
            file.write("2")
        for form in ("zip", "gztar", "bztar"):
            shutil.unpack_archive(shutil.make_archive(name + "/all", form, name, "d"), home / form)
            assert (home / form / "d/four").read_text() == "12"
            assert sorted(os.listdir(home / form / "d")) == ["b", "four"]
    assert not home.exists()
    for make in (tempfile.TemporaryFile, tempfile.NamedTemporaryFile):
        with make() as file:
            file.write(b"abc"), file.truncate(2), file.seek(0)
            assert file.read() == b"ab"
    np.save("w.npy", np.eye(2)), np.savetxt("w.txt", np.eye(2)), np.savez("w.npz", w=np.eye(2))
    assert np.load("w.npy").sum() + np.loadtxt("w.txt").sum() + np.load("w.npz")["w"].sum() == 6
    with open(os.devnull, "w") as nowhere:
        print(1, file=nowhere)
"""

DATABASE = """
    import os, shutil, sqlite3
    with sqlite3.connect(f"{x}.db") as database:
        database.execute("create table if not exists t as select 7")
    assert sqlite3.connect(f"{x}.db").execute("select * from t").fetchall() == [(7,)]
    database.execute("pragma journal_mode = wal")
    database.execute("insert into t values (8)")
    database.commit()
    database.execute("pragma wal_checkpoint")
    database.execute("insert into t values (9)")
    database.close()
    shutil.copy(f"{x}.db", f"{x}-copy.db")
    assert sqlite3.connect(f"{x}-copy.db").execute("select * from t").fetchall() == [(7,), (8,)]
    sqlite3.connect(f"{x}-empty.db").close()
    os.remove(f"{x}-copy.db")
    assert not sqlite3.connect(f"{x}-copy.db").execute("select * from sqlite_master").fetchall()
"""

POOLS = """
    import multiprocessing, operator, os
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
    from multiprocessing.pool import ThreadPool
    weights = [1]
    with multiprocessing.Pool(os.cpu_count()) as pool, ProcessPoolExecutor() as executor:
        assert pool.map(abs, [-1, 2]) == list(executor.map(abs, [-1, 2])) == [1, 2]
        assert pool.apply(operator.iadd, (weights, [2])) == [1, 2]
        assert executor.submit(operator.iadd, weights, [2]).result() == [1, 2]
    assert weights == [1]
    with ThreadPool(3) as pool, ThreadPoolExecutor() as executor:
        assert pool.map(abs, [-1, 2]) == list(executor.map(abs, [-1, 2])) == [1, 2]
"""

LOCKS = """
    import multiprocessing as mp, threading
    locks = [mp.Lock() for _ in range(600)]
    with locks[0], locks[-1], (twice := mp.RLock()), twice:
        assert not locks[0].acquire(timeout=0.001) and locks[1].acquire(False)
    balance, done, queue = mp.Value("i", 5), mp.Event(), mp.SimpleQueue()
    def deposit(account):
        with locks[0], account.get_lock():
            account.value += 1
        queue.put(account.value), done.set()
    threading.Thread(target=deposit, args=[balance]).start()
    assert done.wait() and queue.get() == 6
    with mp.Pool(1, deposit, [balance]):
        assert queue.get() == balance.value == 7
"""

SCIENCE = """
    import joblib, numpy as np, pandas as pd, scipy.fft, scipy.optimize, scipy.spatial
    from sklearn.cluster import KMeans
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.neighbors import KNeighborsClassifier
    y = np.arange(12) % 2
    X = np.c_[y * 9.0, np.linspace(0, 1, 12)]
    assert len(set(KMeans(2, n_init=1).fit(X).labels_[y == 0])) == 1
    forest = RandomForestClassifier(3, max_features=None, n_jobs=-1).fit(X, y)
    joblib.dump(forest, "forest")
    assert joblib.load("forest").score(X, y) == 1
    assert cross_val_score(LogisticRegression(), X, y, cv=2, n_jobs=2).min() == 1
    search = GridSearchCV(KNeighborsClassifier(n_jobs=2), {"n_neighbors": [1]}, cv=2, n_jobs=-1)
    assert search.fit(X, y).best_score_ == 1
    for backend in (None, "loky", "threading", "multiprocessing"):
        assert joblib.Parallel(2, backend=backend)([joblib.delayed(abs)(-1)]) == [1]
    assert scipy.fft.fft(np.ones((4, 4)), workers=-1)[0, 0] == 4
    assert scipy.spatial.KDTree(X).query(X, workers=-1)[0].max() == 0
    options = {"workers": 2, "updating": "deferred", "maxiter": 2, "popsize": 3}
    assert scipy.optimize.differential_evolution(np.sum, [(1, 2)], **options).fun < 1.1
    pd.DataFrame(X).to_excel("table.xlsx")
    assert pd.read_excel("table.xlsx").groupby(0).size().tolist() == [6, 6]
"""


def answer_that_does(body):
    """Right answers to `sums`, unless the body fails."""
    return sums_with(f"def negate(x):\n{indent(dedent(body), '    ')}\n    return -x")
