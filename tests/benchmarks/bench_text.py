"""Fits to text, beside scikit-learn's TF-IDF and LIBSVM: python -m tests.benchmarks.bench_text [--seed N] [WORD…]

Only cases whose names hold all the words are run. Times are process CPU time on one thread, and include the cutting of
texts into words. scikit-learn has no subsequence kernel, so that is timed beside its plain formula.
"""

import argparse
import sys
import time
from functools import partial

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import kernel_explorer as ke
from kernel_explorer import jit
from tests.benchmarks.timing import Row

VOCABULARY = 30_000
LETTERS = list("etaoinshrdlcumwfgypbvkjxqz")
SUBSEQUENCE_GAIN = 20


def zipf(count, offset):
    shares = 1 / (np.arange(count) + offset)
    return shares / shares.sum()


def short_texts(n, classes, seed, length=15):
    """Words follow Zipf's law. A fifth of them follow an order of the class's own, and a tenth of labels are random."""
    random = np.random.default_rng(seed)
    spellings = random.choice(LETTERS, (VOCABULARY, 9), p=zipf(len(LETTERS), 3))
    vocabulary = np.array(["".join(word[: random.integers(2, 10)]) for word in spellings])
    topics, sizes = random.integers(classes, size=n), 3 + random.poisson(length - 3, n)
    ranks = random.choice(VOCABULARY, sizes.sum(), p=zipf(VOCABULARY, 2.7))
    orders = np.array([random.permutation(VOCABULARY) for _ in range(classes)])
    chosen = np.where(random.random(len(ranks)) < 0.2, orders[np.repeat(topics, sizes), ranks], ranks)
    texts = [" ".join(text) for text in np.split(vocabulary[chosen], np.cumsum(sizes)[:-1])]
    return texts, np.where(random.random(n) < 0.1, random.integers(classes, size=n), topics)


def once(work):
    """A second run would find the texts already encoded."""
    start = time.process_time()
    return work(), time.process_time() - start


def bag_of_words(name, seed, n, classes):
    texts, labels = short_texts(n + 2_000, classes, seed)
    peer = make_pipeline(TfidfVectorizer(token_pattern=r"\w+"), SVC(kernel="linear"))
    fit, ours = once(lambda: ke.fit(texts[:n], labels[:n], ke.Words()))
    yield Row(name, ours, once(lambda: peer.fit(texts[:n], labels[:n]))[1], fit.status), 1
    (mine, ours), (others, theirs) = (once(partial(each.predict, texts[n:])) for each in (fit, peer))
    yield Row("  predict 2,000 more", ours, theirs, f"{np.mean(mine == others):.1%} agree"), 1


def subsequences(name, seed, n, characters):
    texts, labels = short_texts(n, 2, seed, length=characters // 3)
    texts, kernel = [text[:characters] for text in texts], ke.Subsequence()
    fit, ours = once(lambda: ke.fit(texts, labels, kernel))
    _, sample = once(lambda: [kernel.shared(texts[0], text) for text in texts[:50]])
    row = Row(name, ours, sample / 50 * n * (n + 1) / 2, f"{fit.status}, against the formula for each pair")
    yield row, SUBSEQUENCE_GAIN if characters >= 300 else 1


def cases(quick):
    for n in (2_000,) if quick else (2_000, 20_000):
        for classes in (2, 6):
            yield f"words, {n:,} texts, {classes} classes", partial(bag_of_words, n=n, classes=classes)
    for n, characters in ((300, 300), (1_000, 60)):
        yield f"subsequence, {n:,} texts of {characters} characters", partial(subsequences, n=n, characters=characters)


def main(quick=False, seed=0, words=()):
    """Prints the table, and returns whether every target is met."""
    jit.prepare()
    met = True
    with threadpool_limits(1):
        for name, measure in cases(quick):
            for row, gain in measure(name, seed) if all(word in name for word in words) else ():
                print(row, flush=True)
                met &= row.ratio >= gain and "unconverged" not in row.status
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="of the generated texts")
    parser.add_argument("--quick", action="store_true", help="without the 20,000 texts")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
