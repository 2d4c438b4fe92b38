// Checks the arguments and reduces every calling convention to one bitmask_problem.
#include <algorithm>

#include "arguments.h"
#include "bitmask/problem.h"

namespace warp {
namespace {

using detail::bitmask_problem;

constexpr detail::argument_checks check("apply_token_bitmask");

void set_matrices(matrix<void> logits, matrix<const std::uint32_t> mask, bitmask_problem& problem) {
  problem = {};
  problem.logits = logits.data;
  problem.rows = logits.rows;
  problem.columns = logits.columns;
  problem.logits_stride = logits.stride;
  problem.mask = mask.data;
  problem.mask_rows = mask.rows;
  problem.mask_words = mask.columns;
  problem.mask_stride = mask.columns == 0 ? 0 : mask.stride;  // A null pointer takes no offset.
}

status select_rows(const bitmask_options& options, bitmask_problem& problem) {
  if (options.indices && options.row_map) {
    return check.refuse("indices", "and row_map are both set; expected at most one of them");
  }
  if (options.indices) {
    WARPSAFE_TRY(check.array("indices", *options.indices));
    problem.jobs = options.indices->size;
    problem.job_rows = options.indices->data;
  } else if (options.row_map) {
    WARPSAFE_TRY(check.array("row_map", *options.row_map, problem.mask_rows, "one a mask row"));
    problem.jobs = options.row_map->size;
    problem.job_rows = options.row_map->data;
    problem.mask_follows_job = true;
  } else {
    WARPSAFE_TRY(check.equal("mask.rows", problem.mask_rows, problem.rows,
                             "logits.rows, unless indices or row_map is set"));
    problem.jobs = problem.rows;
  }
  if (options.token_mask) {
    WARPSAFE_TRY(check.array("token_mask", *options.token_mask, problem.rows, "one a logits row"));
    problem.token_mask = options.token_mask->data;
  }
  return {};
}

status select_columns(const bitmask_options& options, bitmask_problem& problem) {
  if (options.tail > bitmask_tail::mask) {
    return check.refuse("tail", "is not a warp::bitmask_tail; expected refuse, keep or mask");
  }
  const std::int64_t columns = problem.columns;
  const std::int64_t mask_bits = problem.mask_words * detail::tokens_per_word;
  problem.vocab_size = options.vocab_size.value_or(mask_bits);
  problem.mask_unknown_tokens = options.tail != bitmask_tail::keep;
  if (options.vocab_size) {
    WARPSAFE_TRY(check.count("vocab_size", problem.vocab_size));
    WARPSAFE_TRY(check.at_most("vocab_size", problem.vocab_size, mask_bits, "a mask row's bits"));
  }
  if (options.d2t) {
    problem.d2t = options.d2t->data;
    return check.array("d2t", *options.d2t, columns, "one a logits column");
  }

  if (options.vocab_size) {
    WARPSAFE_TRY(check.at_most("vocab_size", problem.vocab_size, columns, "logits.columns"));
  }
  if (options.tail == bitmask_tail::refuse) {
    return check.at_most("logits.columns", columns, problem.vocab_size,
                         "the tokens that the mask describes; set tail to keep or mask the rest");
  }
  if (options.tail == bitmask_tail::keep) {
    problem.columns = std::min(columns, problem.vocab_size);
  }
  return {};
}

status complete(dtype type, const bitmask_options& options, bitmask_problem& problem) {
  problem.element_bytes = detail::element_bytes(type);
  if (type == dtype::fp32) {
    problem.minus_infinity = 0xff800000U;
  } else {
    problem.minus_infinity = type == dtype::fp16 ? 0xfc00fc00U : 0xff80ff80U;
  }
  WARPSAFE_TRY(select_rows(options, problem));
  return select_columns(options, problem);
}

}  // namespace

status detail::describe_bitmask(dtype type, matrix<void> logits, matrix<const std::uint32_t> mask,
                                const bitmask_options& options, bitmask_problem& problem) {
  WARPSAFE_TRY(check.type(type));
  WARPSAFE_TRY(check.output("logits", logits, element_bytes(type)));
  WARPSAFE_TRY(check.input("mask", mask, sizeof(std::uint32_t)));
  set_matrices(logits, mask, problem);
  return complete(type, options, problem);
}

status detail::describe_bitmask(dtype type, const bitmask_row_pointers& pointers,
                                const bitmask_options& options, bitmask_problem& problem) {
  WARPSAFE_TRY(check.type(type));
  WARPSAFE_TRY(check.count("pointers.rows", pointers.rows));
  WARPSAFE_TRY(check.count("pointers.columns", pointers.columns));
  WARPSAFE_TRY(check.count("pointers.mask_words", pointers.mask_words));
  WARPSAFE_TRY(check.array("pointers.logits", span(pointers.logits, pointers.rows)));
  WARPSAFE_TRY(check.array("pointers.masks", span(pointers.masks, pointers.rows)));
  set_matrices({nullptr, pointers.rows, pointers.columns},
               {nullptr, pointers.rows, pointers.mask_words}, problem);
  problem.logits_pointers = pointers.logits;
  problem.mask_pointers = pointers.masks;
  return complete(type, options, problem);
}

status apply_token_bitmask(dtype type, matrix<void> logits, matrix<const std::uint32_t> mask,
                           const bitmask_options& options, stream_t stream) {
  bitmask_problem problem;
  WARPSAFE_TRY(detail::describe_bitmask(type, logits, mask, options, problem));
  return detail::launch_bitmask(problem, detail::bitmask_share::by_batch_size, stream);
}

status apply_token_bitmask(dtype type, const bitmask_row_pointers& pointers,
                           const bitmask_options& options, stream_t stream) {
  bitmask_problem problem;
  WARPSAFE_TRY(detail::describe_bitmask(type, pointers, options, problem));
  return detail::launch_bitmask(problem, detail::bitmask_share::by_batch_size, stream);
}

}  // namespace warp
