"""What people call a table's column, a front matter key or a labelled line, in English and Chinese."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


LANGUAGE = _any_of(
    r"(?:(?:term|name|title) )?(?:cn|zh|zh-cn|chinese|en|english)(?: (?:term|name|translation))?|translation",
    r"(?:中文|英文|英语)(?:名|名称|术语|翻译|译名|全称)?|译名|译法|翻译",
)
TERM = _any_of(
    r"(?:(?:preferred|approved|canonical|standard|recommended) )?terms?",
    r"(?:标准|推荐|规范|统一)?(?:术语|名词|词汇|词条)",
)
PREFERRED = _any_of(
    TERM.pattern, "preferred|recommended|use(?: instead)?", "推荐(?:用法|写法|用词|使用)?|正确写法"
)
NAME = _any_of(LANGUAGE.pattern, PREFERRED.pattern, "name|word|名称")
DEFINITION = _any_of("definition|meaning|description|explanation", "定义|含义|释义|解释|说明|描述")
AVOID = _any_of(
    r"(?:discouraged|deprecated|forbidden|banned|avoid|do not|don't|never|incorrect|wrong|not|instead of)"
    r"(?: (?:use|using|say|write|call it|recommended|(?:name|term|variant|synonym|word|spelling|form)s?|alias|aliases))*",
    r"(?:names|terms|variants|aliases|synonyms|words) to avoid",
    r"(?:不推荐|不建议|不要|请勿|勿|避免|禁止|禁用|弃用|已?废弃|错误)(?:使用|用|写成|写作|称为|称|叫做|叫)?的?"
    r"(?:词汇|用词|词|用法|写法|叫法|说法|名称|别名|译法|术语|变体)?",
)
# What a glossary says beside its terms.
ASIDE = _any_of(
    r"origin|related|see also|examples?|notes?|usage|history|sources?|overview|introduction|owner|status|scope",
    r"aliases|synonyms|also known as|参见|示例|例子|备注|注意|用法|来源|概述|相关|别名|同义词",
)

FIELD = _any_of("fields?|field name|attribute", "字段|字段名|字段名称")
MAYBE_FIELD = _any_of("name|property|column|column name|key", "名称|属性|属性名|列名")
ENTITY = _any_of("entity|model|table", "实体|模型|表名")
TYPE = _any_of("(?:data |field )?type|datatype", "(?:数据|字段)?类型")
FIELD_SECTION = _any_of(
    "(?:key )?fields|attributes|properties|schema|columns|(?:data )?model|structure",
    "(?:主要|核心)?(?:字段|属性)(?:说明|列表|定义)?|表结构|数据(?:结构|模型)",
)
