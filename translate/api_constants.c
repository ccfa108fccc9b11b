/* Constants that only the host can compute. Its answers join the job's input, so that it is asked once, and a
 * minidump replays without it. */
#include "naucrates/dxl/writer.h"
#include "translate/job.h"

typedef struct Answer {
    const char *question;    /* the scalar as XML */
    const DxlNode *constant; /* NULL when the host declined */
} Answer;

void minke_on_constant(MinkeJob *job, MinkeEvaluate *evaluate, void *context)
{
    if (job) {
        job->constants.evaluate = evaluate;
        job->constants.context = context;
    }
}

static bool is_answer_to(const void *answer, const void *question)
{
    return strcmp(((const Answer *)answer)->question, question) == 0;
}

/* Makes an empty one for a new question, and says so. */
static Answer *find_answer(MinkeJob *job, const DxlNode *scalar, bool *is_new)
{
    Text question = { .arena = &job->plan_arena };

    dxl_write_element(&question, scalar);

    uint32_t hash = hash_mix_bytes(0, question.bytes, question.length);
    Answer *answer = hash_set_find(&job->constants.answers, hash, is_answer_to, question.bytes);
    *is_new = !answer;
    if (!answer) {
        answer = arena_copy(question.arena, &(Answer){ question.bytes }, sizeof *answer);
        hash_set_add(question.arena, &job->constants.answers, hash, answer);
    }
    return answer;
}

static const DxlNode *accept_constant(const MinkeRequest *request, const DxlNode *root)
{
    if (root->tag != DXL_ConstValue)
        gpos_raise(request->arena->task, ERROR_INPUT, "it must be a ConstValue");
    return root;
}

static const DxlNode *evaluate(void *context, const DxlNode *scalar)
{
    MinkeJob *job = context;
    Constants *constants = &job->constants;
    MinkeRequest request = { &job->input_arena, accept_constant };
    bool is_new = false;
    Answer *answer = find_answer(job, scalar, &is_new);

    if (!is_new || !constants->evaluate)
        return answer->constant;

    bool succeeded = constants->evaluate(constants->context, scalar, &request);
    answer->constant = request_finish(&request, succeeded, "value of a", dxl_tag_name(scalar->tag));
    if (answer->constant) {
        DxlNode *record = dxl_new(request.arena, DXL_Evaluation);

        dxl_add(request.arena, record, dxl_copy(request.arena, scalar));
        dxl_add(request.arena, record, answer->constant);
        vector_push(request.arena, &job->documents.evaluations, record);
        job->input.evaluations = job->documents.evaluations;
    }
    return answer->constant;
}

void job_offer_constants(MinkeJob *job)
{
    Constants *constants = &job->constants;
    bool is_new = false;

    constants->answers = (HashSet){ 0 };
    constants->evaluator = (MdEvaluator){ evaluate, job, job->input.dialect };
    for (uint32_t i = 0; i < job->input.evaluations.count; i++) {
        const DxlNode *record = job->input.evaluations.items[i];

        find_answer(job, dxl_child(record, 0), &is_new)->constant = dxl_child(record, 1);
    }
    catalog_use_evaluator(job->catalog,
                          constants->evaluate || job->input.evaluations.count ? &constants->evaluator : NULL);
}
