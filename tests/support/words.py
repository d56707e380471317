from matcher import learned_words
from matcher.core.word_rules import LearnedWord, WordKind
from tests.support.versions import version

LEARNED = [
    LearnedWord("zero", WordKind.SALES_TALK, 40),
    LearnedWord("kx200", WordKind.MODEL_CODE, 9),
    LearnedWord("bar", WordKind.SAME, 5, "barra"),
]


def learn(monkeypatch, words=LEARNED):
    """An active model that has learned these words, without the training."""
    version()
    monkeypatch.setattr(learned_words, "_learned", lambda *_: words)
