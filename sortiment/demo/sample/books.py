"""Families of books: single titles, volumes of a series, editions and bindings."""

from random import Random

from sortiment.demo.sample.articles import Article, Words, barcode, invented_name, word_list

_SUBJECTS = word_list(
    "The Lighthouse/O Farol | The Cartographer/O Cartógrafo | The Last Winter/O Último Inverno"
    " | The Garden/O Jardim | Letters/Cartas | The Clockmaker/O Relojoeiro | Shadows/Sombras"
    " | The Salt Road/A Estrada de Sal | The Daughter/A Filha | The Silence/O Silêncio"
    " | The Ferryman/O Barqueiro | Ashes/Cinzas | The Glass House/A Casa de Vidro"
    " | The Orchard/O Pomar | The Heir/O Herdeiro | Tides/Marés | The Key/A Chave"
)
_SUBTITLES = word_list(
    "A Novel/Romance | Stories/Contos | A Tale of Two Shores/Uma História de Duas Margens"
    " | A Family Secret/Um Segredo de Família | The Long Way Home/O Longo Caminho de Volta"
)
_GENRES = ("Fantasy", "Mystery", "Literary", "Young Adult")
_TOPICS = {
    "Science": word_list(
        "Statistics/Estatística | Organic Chemistry/Química Orgânica | Astronomy/Astronomia"
        " | Linear Algebra/Álgebra Linear | Marine Biology/Biologia Marinha"
    ),
    "Computing": word_list(
        "Databases/Bancos de Dados | Algorithms/Algoritmos | Compilers/Compiladores"
        " | Computer Networks/Redes de Computadores"
    ),
    "Cooking": word_list(
        "Bread Baking/Panificação | Fermentation/Fermentação | Pastry/Confeitaria"
    ),
}
_APPROACHES = word_list(
    "{} in Practice/{} na Prática | Foundations of {}/Fundamentos de {} | {} Made Plain/{} sem"
    " Mistério | A Handbook of {}/Manual de {} | {} Step by Step/{} Passo a Passo"
)
_FIRST_NAMES = word_list(
    "Ada/Inês | Conrad/João | Edith/Cecília | Hugh/Otávio | Maren/Lúcia | Silas/Antônio"
    " | Thea/Marília | Walter/Estêvão | Iris/Conceição | Jonah/Vinícius"
)
_PUBLISHERS = word_list(
    "Inkwhistle Press/Editora Tintafina | Marrowleaf Books/Edições Folhaverba"
    " | Quillharrow Publishing/Editora Penaclara | Owlmere House/Casa Corujal"
)
_EDITIONS = word_list("1st Edition/1ª Edição | 2nd Edition/2ª Edição | 3rd Edition/3ª Edição")
_BINDINGS = word_list("Paperback/Brochura | Hardcover/Capa Dura")


def book_family(random: Random) -> list[Article]:
    language = random.choice(("en", "pt"))
    author = f"{random.choice(_FIRST_NAMES).said_in(language)} {invented_name(random)}"
    publisher = random.choice(_PUBLISHERS).said_in(language)
    category, title, subtitles, variants = (_textbook if random.random() < 0.3 else _fiction)(
        language, random
    )
    price, year = random.uniform(9, 32), random.randint(1998, 2018)
    return [
        Article(
            category=category,
            kind=Words("Book", "Livro"),
            name=title,
            price=price * (1 + 0.15 * position),
            gtin=barcode("97885" if language == "pt" else "9781", random),
            family=f"{author} {title}",
            variant=variant,
            features=subtitles,
            attributes={
                "author": author,
                "publisher": publisher,
                "year": str(year + 2 * position),
                "pages": str(random.randrange(160, 720, 8)),
            },
            language=language,
        )
        for position, variant in enumerate(variants)
    ]


_Outline = tuple[str, str, tuple[Words, ...], list[dict[str, Words]]]


def _fiction(language: str, random: Random) -> _Outline:
    link = Words("of", "de").said_in(language)
    title = f"{random.choice(_SUBJECTS).said_in(language)} {link} {invented_name(random)}"
    volumes = [{"volume": Words.of(f"Volume {n}")} for n in range(1, random.randint(3, 4))]
    bindings = [{"binding": binding} for binding in _BINDINGS]
    alone: list[dict[str, Words]] = [{}]
    variants = random.choices([alone, volumes, bindings], weights=(5, 3, 1))[0]
    category = f"Books > Fiction > {random.choice(_GENRES)}"
    return category, title, (random.choice(_SUBTITLES),), variants


def _textbook(language: str, random: Random) -> _Outline:
    shelf = random.choice(list(_TOPICS))
    topic = random.choice(_TOPICS[shelf]).said_in(language)
    title = random.choice(_APPROACHES).said_in(language).format(topic)
    variants = [{"edition": edition} for edition in _EDITIONS[random.randint(0, 2) :][:2]]
    return f"Books > Non-fiction > {shelf}", title, (), variants
