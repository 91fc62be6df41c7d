// The C interface of a udfkit plugin. This file is generated from src/abi.rs.
//
// A host loads the library, calls its `udfkit_plugin_v2` for the `UdfkitPlugin`, and then goes from
// `open` to `bind`, to `new_kernel`, to the calls for the function's kind. These rules hold for all:
//
// - A call that can fail returns NULL or an error, which the receiver frees with its `release`. That
//   goes for the host's callbacks too. No panic leaves a plugin, and nothing may unwind into one.
// - A pointer is valid and not NULL unless its comment says otherwise, and is not kept after the
//   call. A list of no items may be NULL. Text is UTF-8 and ends with a NUL.
// - Columns follow Arrow's C data interface. The plugin moves out each array that it reads, and may
//   release it later and on any thread, as a result can share its buffers. After a call, the host
//   releases the arrays that were left. It also releases each array and schema that a call wrote.
// - An array that comes without a schema must have the agreed layout. With a schema, it may have
//   any layout of the same SQL type, and another type is an error.
// - A callback must not use the kernel that called it.
// - A library is never unloaded.
//
// docs/plugins.md describes the JSON and the timestamps.

#ifndef UDFKIT_H
#define UDFKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Arrow's own structs, under the guard that its specification gives them.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif

// The version of this interface. It ends the exported function's name, so that a host can refuse a
// library without running any of its code.
#define UDFKIT_INTERFACE_VERSION 2

// A function bound to its arguments' types and constants. Threads may share it.
typedef struct UdfkitCallSite UdfkitCallSite;

// A call site's working state, which one thread uses at a time. It may outlive its call site.
typedef struct UdfkitKernel UdfkitKernel;

// Why a call or a row failed.
typedef struct UdfkitError {
  // The kind of error, such as "wrong_arguments", "failed", "panicked" or "host_misuse".
  const char *kind;
  // The cause, which holds none of a row's values.
  const char *message;
  // The failing row's place in its batch, or -1.
  int64_t row;
  // That row's arguments, shortened, or NULL. They are users' data, so keep them out of logs.
  const char *row_values;
  // Frees the error. It is never NULL in a plugin's error, and may be in a host's.
  void (*release)(struct UdfkitError *error);
} UdfkitError;

// A column that the host gives.
typedef struct UdfkitColumn {
  // The values, or NULL where the plugin needs none. The plugin moves out an array that it reads.
  struct ArrowArray *array;
  // The array's layout, which is only borrowed, or NULL for the layout that is already agreed.
  const struct ArrowSchema *schema;
  // Whether the host vouches for the offsets and the UTF-8. If not, the plugin checks them.
  bool is_checked;
} UdfkitColumn;

// The arguments of a call, for some rows.
typedef struct UdfkitBatch {
  // The number of rows.
  size_t rows;
  // The number of arguments.
  size_t argument_count;
  // Each argument, with a value for each row or one for all. One that was bound as a constant
  // needs no array, nor does a lazy one for which the host gives `compute_lazy`.
  const struct UdfkitColumn *arguments;
} UdfkitBatch;

// What a host may do for a scalar function while it runs.
typedef struct UdfkitScalarCallbacks {
  // The host's own pointer, which is passed to both functions.
  void *context;
  // Computes a lazy argument for one row, as an array of one value that it moves into
  // `value->array`. It may set the other fields of `value` too. If this is NULL, the batch holds
  // the lazy arguments.
  struct UdfkitError *(*compute_lazy)(void *context,
                                      size_t argument,
                                      size_t row,
                                      struct UdfkitColumn *value);
  // Takes each failing row in order, whose result is then NULL. The error is only borrowed. If
  // this is NULL, the first failing row fails the call.
  void (*row_failed)(void *context, size_t row, const struct UdfkitError *error);
} UdfkitScalarCallbacks;

// The group of each row that goes into an aggregate.
typedef struct UdfkitGroups {
  // A group for each row, or NULL if all rows have the group `one`.
  const size_t *each;
  // The group of all rows, if `each` is NULL.
  size_t one;
  // The number of groups. Fresh states are added until there are that many.
  size_t count;
} UdfkitGroups;

// A bounded batch of a table function's rows.
typedef struct UdfkitTableRows {
  // The number of rows.
  size_t rows;
  // The input row that each came from, in order, or NULL for the rows from `close`.
  const uint32_t *parents;
  // The number of columns.
  size_t column_count;
  // The columns. The host may move them out, and the plugin releases those that it leaves.
  struct ArrowArray *columns;
  // Each column's layout, or NULL if they are the agreed ones.
  const struct ArrowSchema *schemas;
} UdfkitTableRows;

// Where a table function's rows go.
typedef struct UdfkitSink {
  // The host's own pointer, for `push` to read.
  void *context;
  // Takes some rows.
  struct UdfkitError *(*push)(struct UdfkitSink *sink, const struct UdfkitTableRows *rows);
  // Set by `push` to stop the function, as for a LIMIT.
  bool is_full;
} UdfkitSink;

// What one thread has done so far in a plugin, for a host that profiles it.
typedef struct UdfkitActivity {
  // Blocks of memory asked for. It stays 0 in a plugin without udfkit's allocator.
  uint64_t allocations;
  // Rows that an author's `evaluate_batch` computed.
  uint64_t batched_rows;
  // Rows that a vectorised loop computed.
  uint64_t vectorised_rows;
  // Rows that took the result of an earlier row with the same arguments.
  uint64_t reused_rows;
} UdfkitActivity;

// A plugin's entry points.
typedef struct UdfkitPlugin {
  // The first call. It points `manifest` at JSON that lists the functions and lives for ever.
  // `log` may be NULL. If not, any thread may call it from now on, with a level from 1 (error) to
  // 5 (trace).
  struct UdfkitError *(*open)(void (*log)(uint32_t level, const char *target, const char *message),
                              const char **manifest);
  // Binds a call. `request` is JSON, at least `{"function": "name"}`. Each argument has a schema,
  // which becomes its agreed layout, and a constant also has an array of one value.
  struct UdfkitError *(*bind)(const char *request,
                              size_t argument_count,
                              const struct UdfkitColumn *arguments,
                              struct UdfkitCallSite **site);
  // What binding decided, as JSON that lives as long as the call site.
  const char *(*plan)(const struct UdfkitCallSite *site);
  // Writes the usual layout of the results, which for a table function is a struct of its
  // columns. Its timestamps are Arrow's own.
  struct UdfkitError *(*result_schema)(const struct UdfkitCallSite *site, struct ArrowSchema *schema);
  // Writes the agreed layout of an aggregate's partial states.
  struct UdfkitError *(*state_schema)(const struct UdfkitCallSite *site, struct ArrowSchema *schema);
  // Frees a call site.
  void (*release_site)(struct UdfkitCallSite *site);
  // Makes a kernel. With a `result_layout`, which is only borrowed, all results have that layout,
  // and a value that it cannot hold is an error. With NULL, each result comes with its schema: the
  // usual layout if that holds the timestamps, else one of another unit, else the extension type.
  struct UdfkitError *(*new_kernel)(const struct UdfkitCallSite *site,
                                    const struct ArrowSchema *result_layout,
                                    struct UdfkitKernel **kernel);
  // Frees a kernel.
  void (*release_kernel)(struct UdfkitKernel *kernel);
  // Writes a scalar function's value for each row. `callbacks` may be NULL, and so may `schema`
  // if the kernel has a `result_layout`.
  struct UdfkitError *(*evaluate)(struct UdfkitKernel *kernel,
                                  const struct UdfkitBatch *batch,
                                  const struct UdfkitScalarCallbacks *callbacks,
                                  struct ArrowArray *result,
                                  struct ArrowSchema *schema);
  // Adds fresh states to an aggregate until it has `group_count`.
  struct UdfkitError *(*grow)(struct UdfkitKernel *kernel, size_t group_count);
  // Adds rows to their groups. With a `filter`, a boolean column, only those where it is true.
  struct UdfkitError *(*update)(struct UdfkitKernel *kernel,
                                const struct UdfkitBatch *batch,
                                struct UdfkitGroups groups,
                                const struct UdfkitColumn *filter);
  // Writes the partial states of the groups from `start` up to `end`.
  struct UdfkitError *(*states)(struct UdfkitKernel *kernel,
                                size_t start,
                                size_t end,
                                struct ArrowArray *states);
  // Merges partial states, which `states` wrote, into their groups. NULLs are skipped.
  struct UdfkitError *(*merge)(struct UdfkitKernel *kernel,
                               const struct UdfkitColumn *states,
                               struct UdfkitGroups groups);
  // As `states`, but as a binary column whose values say what they are, for a host to keep.
  struct UdfkitError *(*store)(struct UdfkitKernel *kernel,
                               size_t start,
                               size_t end,
                               struct ArrowArray *stored);
  // As `merge`, for what `store` wrote in this build of the plugin or an earlier one.
  struct UdfkitError *(*restore)(struct UdfkitKernel *kernel,
                                 const struct UdfkitColumn *stored,
                                 struct UdfkitGroups groups);
  // Writes the results of the groups from `start` up to `end`, which can still be updated.
  // `schema` is as for `evaluate`.
  struct UdfkitError *(*results)(struct UdfkitKernel *kernel,
                                 size_t start,
                                 size_t end,
                                 struct ArrowArray *results,
                                 struct ArrowSchema *schema);
  // Gives a group a fresh state.
  struct UdfkitError *(*reset)(struct UdfkitKernel *kernel, size_t group);
  // Drops the first `groups` states, and renumbers the rest from 0.
  struct UdfkitError *(*drop_first)(struct UdfkitKernel *kernel, size_t groups);
  // Writes how many bytes the states take, heap included.
  struct UdfkitError *(*size)(struct UdfkitKernel *kernel, size_t *bytes);
  // Pushes the rows that a table function gives for a batch. With `outer`, an input row that
  // gives none gives one row of NULLs.
  struct UdfkitError *(*process)(struct UdfkitKernel *kernel,
                                 const struct UdfkitBatch *batch,
                                 bool outer,
                                 struct UdfkitSink *sink);
  // Pushes the rows that a table function gives at the end of its input.
  struct UdfkitError *(*close)(struct UdfkitKernel *kernel, struct UdfkitSink *sink);
  // The calling thread's counts.
  struct UdfkitActivity (*activity)(void);
} UdfkitPlugin;

// The type of `udfkit_plugin_v2`, the one function that a plugin exports.
typedef const struct UdfkitPlugin *(*UdfkitEntry)(void);

#endif  /* UDFKIT_H */
