"""What column names mean. In each tuple, an earlier name wins over a later one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


DATE = _words("""givendate date dlycaldt mthcaldt caldt datadate tradedate tradingdate tradingday
    pricedate dates datetime timestamp datum fecha data 日期 交易日期 日付 날짜 일자 дата
    day month yearmonth yyyymm yyyymmdd week period time dt index""")
PERMANENT_ID = ("permno", "lpermno", "gvkey")
TICKER = _words("""giventicker ticker symbol tickersymbol stocksymbol tradingsymbol tickers symbols
    tic asxcode stockcode securitycode securitiescode tscode code ric issuerticker holdingticker
    epic kürzel símbolo symbole 代码 股票代码 证券代码 コード 銘柄コード 종목코드 тикер
    instrument stock asset""")
OTHER_ID = _words("isin sedol cusip wkn identifier stockid securityid secid variable level1 id")
NAME = _words("""name companyname company securityname security stockname longname shortname
    nameofcompany issuer issuername holdingname conm comnam unternehmen firma nom nombre 名称
    銘柄名 종목명 description""")
ADJUSTED = _words("""adjclose adjustedclose closeadj closeadjusted adjcloseprice adjustedcloseprice
    adjustedclosingprice adjusted adjprice adjustedprice priceadjusted adjprc totalreturnindex
    totreturnindexgrossdvds""")
CLOSE = _words("""close closelast closeprice closingprice priceclose closing pxlast dlyprc mthprc
    prc dlyclose prccd prccm schlusskurs schlusskurse schluss zuletzt clôture dernier cierre último
    fechamento chiusura slotkoers 收盘 收盘价 終値 종가 lastprice last price prices kurs cours
    precio value""")
_QUALIFIERS = _words("""adj adjusted ajustado ajusté bereinigt bereinigter rettificata 調整後
    調整値 調整済 复权 前复权 后复权 수정""")
ADJUSTED += tuple(name for q in _QUALIFIERS for close in CLOSE for name in (q + close, close + q))
RETURN = _words("""ret dlyret mthret return returns totalreturn dailyreturn dailyreturns
    monthlyreturn monthlyreturns retadj rendite pctchange pctchg retx dlyretx""")
LOG_RETURN = _words("logreturn logreturns logret")
SIGNED_PRICE = ("prc", "dlyprc", "mthprc")  # CRSP: a minus sign marks a bid-ask midpoint
ADJUSTMENTS = {
    "factor": ("cfacpr", "dlycumfacpr", "mthcumfacpr", "ajexdi", "ajexm"),  # cumulative
    "dividends": ("trfd", "trfm"),  # cumulative
    "delisting": ("dlret",),
    "split": _words("givensplit stocksplits splitratio splitcoefficient splitfactor splits split"),
}
OTHER_FIELD = _words("""open high low volume vol adjopen adjhigh adjlow adjvolume dividends
    capitalgains change openint per pxopen pxhigh pxlow pxvolume bid ask vwap turnover
    marketcap eröffnung hoch tief volumen""")
CALENDAR = _words("year quarter month week weekday day")

LABELS = {
    "sector": _words("""sector sectors economicsector gsector sektor secteur setor branche 行业 業種
        업종 category group classification cluster label"""),
    "industry_group": _words("industrygroup ggroup supersector businesssector"),
    "industry": _words("industry gind industrie industria"),
    "sub_industry": _words("subindustry gsubind subsector"),
}
MEMBERSHIP = {
    "joined": _words("""joined datejoined joindate dateadded datefirstadded added addeddate addedon
        entrydate inclusiondate membersince mbrstartdt fromdate from since startdate start"""),
    "left": _words("""left dateleft dateremoved removed removeddate removedon exitdate
        exclusiondate mbrenddt thrudate thru through until todate to enddate ending end"""),
}
PRICE_ROLES = ("date", "ticker", "price", "split")
STOCK_ROLES = ("ticker", "name", *LABELS, *MEMBERSHIP)


def value_fields(values: str) -> tuple[str, ...]:
    """The names of the column to read. Returns computed in place still bear a price's name."""
    returns = {"prices": (), "log-returns": LOG_RETURN + RETURN}.get(values, RETURN)
    return ("givenprice", *returns, *ADJUSTED, *CLOSE)


def clean(cell: str) -> str:
    """A cell without padding, control characters, or differences in how Unicode spells it."""
    if not (cell.isascii() and cell.isprintable()):
        cell = re.sub(r"[\x00\u200b\u200e\u200f\ufeff]|\x1b\[[\d;]*m", "", cell)
        cell = " ".join(unicodedata.normalize("NFC", cell).split())
    cell = cell.strip()
    # Spreadsheets keep leading zeros in ="005930".
    quoted = re.fullmatch(r'=?"([^"]*)"', cell) if cell.endswith('"') else None
    return quoted[1].strip() if quoted else cell


def fold(text: str) -> str:
    """Text without letter case and character widths, to compare spellings."""
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column name's letters and digits, without a unit in brackets or a number in front."""
    return re.sub(r"(?<=\w)\s*[(\[].*[)\]]$|^\d\. |[\W_]", "", fold(name))


def given(role: str, heading: str) -> str:
    """A heading that the user named, spelt so that its key is the first name of its role."""
    return f"given {role} ({heading})"


def written(heading: str) -> str:
    """A heading as the file has it."""
    return re.sub(r"^given [a-z_]+ \((.*)\)$", r"\1", heading)


@lru_cache(maxsize=64)
def _ranks(names: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in reversed(list(enumerate(names)))}


def find(header: Sequence[str], names: Iterable[str]) -> list[int]:
    """The columns that bear one of the names, best first."""
    rank = _ranks(tuple(names))
    found = [column for column, cell in enumerate(header) if key(cell) in rank]
    return sorted(found, key=lambda column: rank[key(header[column])])
