"""What a column's name suggests. A name is compared by its words, whatever their case, accents and separators."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from kernel_explorer.files.tables.marking import WEIGHTS

_WORD = re.compile(r"[A-Z]{2,}s\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+|#")


def _folded(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


def _set(text: str) -> frozenset[str]:
    return frozenset(_folded(text).casefold().split())


_ID = _set("id ids identifier identifiant identificador kennung uuid guid uid rowid rownames rowname zipcode postcode")
_ID_ALONE = _set("subject patient participant respondent zip phone telephone isbn ssn")
_ID_INSIDE = tuple(_set("编号 編號 序号 学号 番号 번호 идентификатор"))
_NOT_ID = tuple(_set("aid acid humid lipid liquid solid fluid valid grid bid covid rapid hybrid oid"))
_CODE = _set("# no nr num number numero номер code codigo serial sno slno")
_COUNTER = _set(
    "obs observation sample case record row index idx indice key roll seq unnamed student person customer employee item"
)
_SPLIT = _set("train training istrain istest fold kfold partition")
_TARGET = _set(
    "label labels class classes target classlabel targetclass targetvariable targetvalue dependentvariable "
    "clase classe klasse klasa etiqueta etiquette rotulo etichetta cible objetivo ziel zielvariable "
    "класс метка 类别 标签 類別 標籤 ラベル クラス 레이블 클래스"
)
_OUTCOME = _set(
    "outcome response result classification diagnosis species "
    "survived sobrevivio überlebt churn purchased exited attrition"
)
_OFTEN_OUTCOME = (
    _TARGET
    | _OUTCOME
    | _set(
        "output group cluster category kind type variety cultivar status decision grade quality rating "
        "sentiment spam fraud "
        "passed pass admit admitted approved accepted bought default defaulted disease death died play party "
        "price prices salary wage wages sales profit revenue charges cost yield score mpg medv strength tip "
        "salario precio preco prix preis gehalt ventas resultado ergebnis gruppe grupo groupe especie espece"
    )
)
_OFTEN_PREDICTOR = _set(
    "age sex gender race ethnicity country region state city year month day weekday hour time season size "
    "latitude longitude lat lon long lng fold batch experience dose error err unc uncertainty sd std stdev "
    "sexo sexe geschlecht genero genre edad idade alter pais pays land ciudad ville stadt ano annee jahr "
    "mes mois monat "
    "пол возраст 性别 年龄"
)
_MEASURE = _set(
    "x y z t n k time year years yr month months week weeks day days hour hours minute minutes second seconds "
    "age step epoch period level dose depth distance angle temperature temp temperatur temperatura dosis "
    "voltage atomic cycle iteration generation ano annee jahr tag woche jour dia"
)
_PROSE = _set("text message sms review comment sentence tweet body content document word sequence string headline")
_PROPER = _set("name names surname title nom nombre nome")


@lru_cache(maxsize=5_000)
def words(name: str) -> tuple[str, ...]:
    """'PassengerId' and 'passenger_id' are both ('passenger', 'id'). A unit in brackets is left out."""
    plain = re.sub(r"\s*[(\[].*", "", _folded(name[:200])) or _folded(name[:200])
    return tuple(word.casefold() for word in _WORD.findall(plain))


def says_identifier(name: str) -> bool:
    joined = "".join(words(name))
    return bool(_ID & {*words(name), joined}) or joined in _ID_ALONE or any(each in joined for each in _ID_INSIDE)


def may_say_identifier(name: str) -> bool:
    """Such a name needs values that look the part: 'Roll No' and 'userid', but also 'heat index'."""
    found = tuple(word for word in words(name) if not word.isdigit())
    return may_say_code(name) or bool(_COUNTER & {*found[-1:]})


def may_say_code(name: str) -> bool:
    """'PatientNo' and 'Kundennummer', but not 'number of patients' or 'paid'."""
    last = "".join(words(name)[-1:])
    return last in _CODE or (last.endswith(("id", "nummer", "nr")) and not last.endswith(_NOT_ID))


def says_split(name: str) -> bool:
    return "".join(words(name)) in _SPLIT


def says_target(name: str) -> bool:
    return "".join(words(name)) in _TARGET


def says_outcome(name: str) -> bool:
    return says_target(name) or "".join(words(name)) in _OUTCOME


def may_say_outcome(name: str) -> bool:
    """'SalePrice' and 'is_spam'. Such a column is as likely to be a feature."""
    return says_outcome(name) or bool(_OFTEN_OUTCOME & {*words(name)[:1], *words(name)[-1:]})


def says_date(name: str) -> bool:
    return bool(re.fullmatch(r"(.*[ _])?(date|datum|fecha)", name, re.IGNORECASE))


def gives_a_role(name: str) -> bool:
    """Whether the name by itself changes how its column is read."""
    return says_outcome(name) or says_date(name) or name.casefold() in (WEIGHTS, "split")


def may_say_predictor(name: str) -> bool:
    return bool(_OFTEN_PREDICTOR & {*words(name)[-1:]})


def says_measure(name: str) -> bool:
    """Whether even 1, 2, 3… are meant as amounts."""
    return bool(_MEASURE & {*words(name)})


def says_prose(name: str) -> bool:
    return bool(_PROSE & {*words(name)})


def says_proper_name(name: str) -> bool:
    return bool(_PROPER & {*words(name)})


def series(name: str) -> tuple[str, ...] | None:
    """What x1 and x2, or x and y, have in common. None for a name that is not one of a series."""
    found = words(name)
    if found in (("x",), ("y",), ("z",)):
        return ("x",)
    return tuple(word for word in found if not word.isdigit()) if any(map(str.isdigit, found)) else None


def are_numbered(given: Sequence[str]) -> bool:
    """Whether the names differ only in a number, as V1, V2 and V3 do."""
    return len({re.sub(r"\d+", "0", name) for name in given}) == 1
