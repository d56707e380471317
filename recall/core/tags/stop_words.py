"""Words that name nothing: the function words of English and Portuguese, and units.

Published lists also drop nouns such as "face" and "ring". Words that are merely common in one
catalog need no list, because they weigh little there.
"""

_ENGLISH = """
a about above after again against all also am an and any are as at be because been before being
below between both but by cannot could did do does doing during each either etc even ever every few
for from further get gets had has have having he her here hers him his how however i if in into is
it its itself just like made make makes many may me might more most much must my neither no nor not
now of off on once only onto or other others our ours out over own per shall she should since so
some such than that the their theirs them then there these they this those though through thus to
too under until up upon us very via vs was we were what when where whether which while who whom
whose why will with within without would yet you your yours
"""

_PORTUGUESE = """
ainda alem algum alguma algumas alguns antes ao aos apenas apos aquela aquelas aquele aqueles aqui
as assim ate cada com como da das de dela delas dele deles depois desde dessa desse desta deste do
dos e ela elas ele eles em enquanto entao entre essa essas esse esses esta estao estar estas este
estes eu foi foram ha isso isto ja lhe mais mas menos mesma mesmo meu meus minha minhas muita muitas
muito muitos na nao nas nem nessa nesse nesta neste no nos nossa nossas nosso nossos num numa o onde
os ou outra outras outro outros para pela pelas pelo pelos pode podem pois por porque possui pra
qual quais qualquer quando quanto que quem sao se seja sem sendo ser sera seu seus so sob sobre sua
suas tambem tao tem ter toda todas todo todos tudo um uma umas uns vai voce voces
"""

STOP_WORDS = frozenset((_ENGLISH + _PORTUGUESE).split())

# They join two words into one name: "fone de ouvido", "eau de toilette", "bill of rights".
LINKS = frozenset({"de", "da", "do", "das", "dos", "of", "sem"})

PURPOSES = frozenset({"for", "para", "pra"})

_UNITS = """
mg g=gr=grs=gram=grams=grama=gramas kg oz=fl=ounce=ounces lb=lbs ml mm cm m km ft
l=lt=lts=liter=liters=litre=litres=litro=litros in=inch=inches=pol=polegadas kb mb gb tb mp
hz mhz ghz w=watt=watts kw v=volt=volts mah btu=btus rpm pcs=pc=ct=un=und=unid
"""

# Each spelling, and the one that stands for it.
UNITS = {name: names.split("=")[0] for names in _UNITS.split() for name in names.split("=")}
