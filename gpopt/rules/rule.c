#include "gpopt/rules/rule.h"

static const Rule *const topics[] = {
#define X(topic) topic,
    RULE_TOPICS(X)
#undef X
};

const Rule *rule_next(RuleCursor *cursor)
{
    for (; cursor->topic < COUNT_OF(topics); cursor->topic++, cursor->index = 0)
        if (topics[cursor->topic][cursor->index].name)
            return &topics[cursor->topic][cursor->index++];
    return NULL;
}

const Rule *rule_next_for(RuleCursor *cursor, RuleStage stage, Operator root)
{
    RuleCursor at = *cursor;
    const Rule *rule;

    do
        rule = rule_next(&at);
    while (rule && (rule->root != root || rule->stage != stage));
    *cursor = at;
    return rule;
}
