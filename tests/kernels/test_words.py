import re
import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernel_explorer as ke
from kernel_explorer.kernels import Subsequence, Words
from kernel_explorer.kernels.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("यह दिल, वह दाल।", "यह दिल वह दाल"),
        ("தமிழ் மொழி", "தமிழ் மொழி"),
        ("كَتَبَ الولد", "كَتَبَ الولد"),
        ("ශ්\u200dරී", "ශ්රී"),
        ("İyi IYI", "iyi iyi"),
        ("좋은 영화", "좋은 영화"),
        ("很好看。好", "很 好 看 很好 好看 好"),
        ("猫がコーヒー", "猫 猫が がコ コー ーヒ ヒー"),
        ("ไม่ดี ๑๒", "ไม่ ม่ดี ๑๒"),
        ("新iPhone15很好 ね", "新 iphone15 很 好 很好 ね"),
    ],
)
def test_words_of_each_script(text, expected):
    assert words(text) == words(unicodedata.normalize("NFD", text)) == expected.split()


def test_english_is_cut_at_whatever_is_no_letter_digit_or_underscore():
    pieces, rng = [*"aB3_ -.'’“…é²ﬁ™½🙂\u00ad", "👩\u200d🍳", "❤\ufe0f", "1\ufe0f\u20e3"], np.random.default_rng(0)
    for _ in range(500):
        text = "".join(rng.choice(pieces, 8))
        assert words(text) == re.findall(r"\w+", text.lower())


@pytest.mark.parametrize("kernel", [Words(), Subsequence(2, 0.5)])
def test_composed_and_decomposed_texts_are_the_same_text(kernel):
    composed = np.array(["crème brûlée", "crème fraîche", "tiếng việt", "한국어 영화", "がんばって"], object)
    apart = np.array([unicodedata.normalize("NFD", text) for text in composed], object)
    assert_allclose(kernel.adapted(apart)(apart, composed), kernel.adapted(composed)(composed, composed), atol=1e-15)


@pytest.mark.parametrize(
    ("subjects", "good", "bad"),
    [
        (["这部电影", "那本小说", "这场演出", "今天的节目"], "很好看", "很难看"),
        (["この映画は", "あの本は", "今日の番組は", "その歌は"], "おもしろい", "つまらない"),
        (["หนังเรื่องนี้", "อาหารร้านนี้", "เพลงใหม่", "หนังสือเล่มนั้น"], "สนุกมาก", "น่าเบื่อ"),
        (["यह ", "वह ", "आज ", "कल "], "दिल", "दाल"),
    ],
)
def test_a_verdict_is_recognised_in_a_new_sentence(subjects, good, bad):
    texts = [subject + verdict for subject in subjects for verdict in (good, bad)]
    assert ke.fit(texts[:6], ["good", "bad"] * 3).predict(texts[6:]).tolist() == ["good", "bad"]
