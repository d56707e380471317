from typing import NamedTuple

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views import View

from access.signed_in import admin_required
from catalog.models import PolicyChange
from catalog.policies.services import Author, edit_words
from catalog.policies.word_lists import SAME_WORDS, BadWords, word_key
from common.pages import page_of
from console.policies.forms import KINDS, AddWordsForm, WordSearchForm
from console.scope import chosen_category
from matcher.core.word_rules import LearnedWord
from matcher.learned_words import ListedWord, learned_words, listed_words

WORDS_PER_PAGE = 50
MOST_LISTED_SHOWN = 200


class Row(NamedTuple):
    learned: LearnedWord
    correction: ListedWord | None

    @property
    def holds(self) -> str:
        return self.correction.entry.policy if self.correction else self.learned.kind

    @property
    def is_overruled(self) -> bool:
        return self.correction is not None and self.correction.overrules(self.learned)

    @property
    def learned_as(self) -> object:
        return KINDS[self.learned.kind]


@method_decorator(admin_required, name="dispatch")
class WordsPage(View):
    def get(self, request: HttpRequest) -> HttpResponse:
        return _page(request, AddWordsForm(initial={"policy": request.GET.get("kind")}))

    def post(self, request: HttpRequest) -> HttpResponse:
        category = chosen_category(request)
        author = Author(request.user.get_username(), PolicyChange.Origin.POLICIES)
        word = request.POST.get("words", "")
        # A word that stands for itself cancels what was learned of it.
        meaning = request.POST.get("stands_for")
        spelling = {"policy": SAME_WORDS, "words": f"{word}={meaning}"}
        form = AddWordsForm(spelling if meaning else request.POST)
        if "remove" in request.POST:
            changed = edit_words(remove=[request.POST["remove"]], category=category, by=author)
        elif form.is_valid():
            try:
                changed = edit_words(add=form.cleaned_data["entries"], category=category, by=author)
            except BadWords as refusal:  # the list has grown too long
                form.add_error("words", str(refusal))
                return _page(request, form)
        else:
            return _page(request, form)
        # A click in the table leads back to its row, which shows what has changed.
        if (row := request.POST.get("row", "")).isdecimal():
            return redirect(f"{request.get_full_path()}#word-{row}")
        saved = _("Saved. The worker now scores the offers again.")
        messages.success(request, saved if changed else _("Nothing needed changing."))
        return redirect(request.get_full_path())


def _page(request: HttpRequest, form: AddWordsForm) -> HttpResponse:
    search = WordSearchForm(request.GET)
    if not search.is_valid():
        raise Http404
    category, kind, text = (search.cleaned_data[name] for name in ("category", "kind", "q"))
    learned = learned_words(kind=kind, search=text)
    page = page_of(request, learned or [], WORDS_PER_PAGE)
    corrections = listed_words(category)
    listed = list(listed_words(category, kind=kind, search=text).values())
    listed.sort(key=lambda each: each.category != category)
    context = {
        "category": category,
        "search": search,
        "kind": kind,
        "is_narrowed": bool(kind or text),
        "kinds": KINDS.items(),
        "choices": [each for each in KINDS.items() if each[0] != SAME_WORDS],
        "has_model": learned is not None,
        "page": page,
        "rows": [Row(each, corrections.get(word_key(each.word))) for each in page],
        "listed": [(*each, KINDS[each.entry.policy]) for each in listed[:MOST_LISTED_SHOWN]],
        "listed_count": len(listed),
        "not_shown": max(len(listed) - MOST_LISTED_SHOWN, 0),
        "form": form,
    }
    return render(request, "console/words/page.html", context)
