"""Families of devices that differ by capacity, size, voltage, colour or pack."""

from itertools import product
from random import Random
from typing import NamedTuple

from sortiment.demo.sample.articles import Article, Words, barcode, word_list


class DeviceType(NamedTuple):
    category: str
    kind: str
    brands: str
    price: float
    axes: tuple[str, ...]
    features: str
    accessory: str = ""


# Each value, with what it does to the price.
_AXES = {
    "capacity": {"64 GB": 1.0, "128 GB": 1.2, "256 GB": 1.5, "512 GB": 2.0},
    "screen_size": {'32"': 1.0, '43"': 1.4, '50"': 1.8, '55"': 2.2},
    "voltage": {"110 V": 1.0, "220 V": 1.0},
    "colour": {"Black/Preto": 1.0, "White/Branco": 1.0, "Blue/Azul": 1.02, "Silver/Prata": 1.0},
    "pack": {"Pack of 2/Kit com 2": 1.0, "Pack of 4/Kit com 4": 1.8, "Pack of 8/Kit com 8": 3.2},
}
_TYPES = (
    DeviceType(
        "Phones > Smartphones",
        "Smartphone",
        "Zentrava Quorvex Lumivra",
        260,
        ("capacity", "colour"),
        "Dual SIM/Dual Chip | 5G | Triple Camera/Câmera Tripla | OLED Screen/Tela OLED | NFC",
        "Protective Case/Capa Protetora",
    ),
    DeviceType(
        "Computers > Tablets",
        "Tablet",
        "Zentrava Nordyvek",
        190,
        ("capacity",),
        "Wi-Fi | Octa-Core | with Stylus/com Caneta | HD Screen/Tela HD | Stereo/Estéreo",
        "Screen Protector/Película de Vidro",
    ),
    DeviceType(
        "Computers > Laptops",
        "Laptop/Notebook",
        "Nordyvek Quorvex Halvetrix",
        540,
        ("capacity",),
        "SSD | Full HD | Backlit Keyboard/Teclado Iluminado | Ultra Slim/Ultrafino | Webcam",
        "Charger/Carregador",
    ),
    DeviceType(
        "Computers > Storage",
        "Memory Card/Cartão de Memória",
        "Datavorn Halvetrix",
        14,
        ("capacity",),
        "microSD | Class 10/Classe 10 | with Adapter/com Adaptador | High Speed/Alta Velocidade",
    ),
    DeviceType(
        "Computers > Networking",
        "Wireless Router/Roteador Sem Fio",
        "Datavorn Ondulix",
        58,
        ("colour",),
        "Dual Band | Gigabit | Mesh | 4 Antennas/4 Antenas | Parental Control/Controle dos Pais",
    ),
    DeviceType(
        "TV & Video > Televisions",
        "Smart TV",
        "Lumivra Vistrelo",
        230,
        ("screen_size",),
        "4K | LED | HDR | Wi-Fi | Voice Control/Comando de Voz | 3 HDMI",
        "Remote Control/Controle Remoto",
    ),
    DeviceType(
        "Audio > Headphones",
        "Wireless Headphones/Fone de Ouvido Sem Fio",
        "Sonavrel Ondulix Zentrava",
        65,
        ("colour",),
        "Bluetooth | Noise Cancelling/Cancelamento de Ruído | with Microphone/com Microfone"
        " | Foldable/Dobrável",
        "Replacement Ear Pads/Almofadas de Reposição",
    ),
    DeviceType(
        "Audio > Speakers",
        "Portable Speaker/Caixa de Som Portátil",
        "Sonavrel Vistrelo",
        48,
        ("colour",),
        "Bluetooth | Waterproof/à Prova d'Água | Deep Bass/Graves Potentes | USB-C",
    ),
    DeviceType(
        "Appliances > Kitchen",
        "Blender/Liquidificador",
        "Brastivo Cozenza",
        42,
        ("voltage", "colour"),
        "Glass Jar/Copo de Vidro | 5 Speeds/5 Velocidades | Pulse/Pulsar | Stainless Steel/Inox",
        "Spare Jar/Copo de Reposição",
    ),
    DeviceType(
        "Appliances > Kitchen",
        "Coffee Maker/Cafeteira Elétrica",
        "Cozenza Brastivo",
        55,
        ("voltage",),
        "Programmable/Programável | Thermal Jug/Jarra Térmica | Stainless Steel/Inox | Timer",
        "Filter Refill/Refil de Filtro",
    ),
    DeviceType(
        "Power > Batteries",
        "Rechargeable Batteries/Pilhas Recarregáveis",
        "Voltavra Datavorn",
        9,
        ("pack",),
        "AA | NiMH | Long Life/Longa Duração | Pre-charged/Pré-carregadas",
    ),
)
_LINES = (
    "Aero Brio Calyx Duna Ember Fjord Halo Ivo Juno Kite Lyra Mira Nimbo Orla Pico Rio Sol Tera"
)
_TIERS = ("", "", "", "Pro", "Lite", "Max", "Plus")
_CODE_LETTERS = "BCDFGHKLMNPRSTVXZ"


def device_family(random: Random) -> list[Article]:
    """A model in a few variants, and sometimes its successor and an accessory."""
    device = random.choice(_TYPES)
    brand = random.choice(device.brands.split())
    line, generation = random.choice(_LINES.split()), random.randint(2, 9)
    letters, number = "".join(random.sample(_CODE_LETTERS, 2)), random.randrange(100, 980, 10)
    name = f"{line} {generation} {random.choice(_TIERS)}".strip()
    price = device.price * random.uniform(0.7, 1.7)

    articles = _variants(device, brand, name, f"{letters}-{number}", price, random)
    if random.random() < 0.25:
        successor = name.replace(str(generation), str(generation + 1))
        code = f"{letters}-{number + 10}"
        articles += _variants(device, brand, successor, code, price * 1.2, random)[:2]
    if device.accessory and random.random() < 0.35:
        articles.append(
            Article(
                category="Electronics > Accessories",
                kind=Words.of(device.accessory),
                name=name,
                price=5 + price * 0.04,
                gtin=barcode("789", random),
                family=f"{brand} {name} accessory",
                brand=brand,
                fits=f"{letters}-{number}",
            )
        )
    return articles


def _variants(
    device: DeviceType, brand: str, name: str, code: str, price: float, random: Random
) -> list[Article]:
    choices = [random.sample(list(_AXES[axis]), 2) for axis in device.axes]
    combinations = list(product(*choices))
    features = tuple(random.sample(word_list(device.features), 3))
    # Some makers give each variant a code of its own; others leave one code to them all.
    suffixes = random.sample(_CODE_LETTERS, 3) if random.random() < 0.6 else [""] * 3
    chosen = random.sample(combinations, min(len(combinations), random.choice((1, 2, 2, 3))))
    articles = []
    for values, suffix in zip(chosen, suffixes, strict=False):
        variant = dict(zip(device.axes, values, strict=True))
        factor = max(_AXES[axis][value] for axis, value in variant.items())
        articles.append(
            Article(
                category=f"Electronics > {device.category}",
                kind=Words.of(device.kind),
                name=name,
                price=price * factor,
                gtin=barcode("789", random),
                family=f"{brand} {name}",
                brand=brand,
                model_code=code + suffix,
                variant={axis: Words.of(value) for axis, value in variant.items()},
                features=features,
            )
        )
    return articles
