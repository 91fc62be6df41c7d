// A small host in C. It loads the plugin of fixtures/probes, and prints what its functions give.

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "udfkit.h"

#define NEW_YORK "\"context\": {\"config\": {\"hive.local.time.zone\": \"America/New_York\"}}"

static const UdfkitPlugin *plugin;

// Prints and frees an error, and returns whether there was one.
static bool report(UdfkitError *error) {
  if (error == NULL) return false;
  printf("error %s at row %" PRId64 ": %.*s\n", error->kind, error->row,
         (int)strcspn(error->message, "\n"), error->message);
  error->release(error);
  return true;
}

static void must(UdfkitError *error) {
  if (report(error)) exit(1);
}

// This host's schemas and arrays point into its stack, so releasing them frees nothing.
static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

static struct ArrowSchema schema_of(const char *format) {
  return (struct ArrowSchema){.format = format, .flags = ARROW_FLAG_NULLABLE, .release = release_schema};
}

static struct ArrowArray array_of(int64_t rows, int64_t buffer_count, const void **buffers) {
  return (struct ArrowArray){.length = rows, .n_buffers = buffer_count, .buffers = buffers, .release = release_array};
}

static void print_value(const char *format, const struct ArrowArray *array, int64_t row) {
  const uint8_t *validity = array->buffers[0];
  const int32_t *ints = array->buffers[1];
  const int64_t *longs = array->buffers[1];
  row += array->offset;
  if (validity != NULL && !(validity[row / 8] >> row % 8 & 1)) {
    printf(" NULL");
  } else if (format[0] == 'i') {
    printf(" %" PRId32, ints[row]);
  } else if (format[0] == 'u') {
    printf(" %.*s", ints[row + 1] - ints[row], (const char *)array->buffers[2] + ints[row]);
  } else if (format[0] == 'd') {
    // The extension type for timestamps, in the two halves of a little-endian decimal.
    uint64_t low = (uint64_t)longs[2 * row], second_pass = low >> 32;
    int64_t seconds = longs[2 * row + 1] - (second_pass == 0 ? 0 : (1 << 20) - (int64_t)second_pass);
    printf(" %" PRId64 ".%09" PRIu32 "%s", seconds, (uint32_t)low, second_pass == 0 ? "" : " (second pass)");
  } else {
    printf(" %" PRId64, longs[row]);
  }
}

// Prints a column's format, with the name of its extension type, and then its values.
static void print_column(const struct ArrowSchema *schema, const struct ArrowArray *array) {
  printf("[%s", schema->format);
  if (schema->metadata != NULL) {
    // A count of pairs, and then each key and value after its length.
    int32_t key_length, value_length;
    memcpy(&key_length, schema->metadata + 4, 4);
    memcpy(&value_length, schema->metadata + 8 + key_length, 4);
    printf(" %.*s", value_length, schema->metadata + 12 + key_length);
  }
  printf("]");
  for (int64_t row = 0; row < array->length; row++) print_value(schema->format, array, row);
  printf("\n");
}

static void print_and_release(struct ArrowSchema *schema, struct ArrowArray *array) {
  print_column(schema, array);
  schema->release(schema);
  array->release(array);
}

// A kernel for a call of one column, or NULL if that does not bind.
static UdfkitKernel *start(const char *request, const char *format, const struct ArrowSchema *result_layout) {
  struct ArrowSchema schema = schema_of(format);
  UdfkitCallSite *site;
  UdfkitKernel *kernel;
  if (report(plugin->bind(request, 1, &(UdfkitColumn){.schema = &schema}, &site))) return NULL;
  must(plugin->new_kernel(site, result_layout, &kernel));
  plugin->release_site(site);
  return kernel;
}

static void evaluate(UdfkitKernel *kernel, struct ArrowArray array, const struct ArrowSchema *layout,
                     const UdfkitScalarCallbacks *callbacks) {
  UdfkitBatch batch = {(size_t)array.length, 1, &(UdfkitColumn){.array = &array, .schema = layout}};
  struct ArrowArray result;
  struct ArrowSchema schema;
  if (!report(plugin->evaluate(kernel, &batch, callbacks, &result, &schema))) print_and_release(&schema, &result);
  if (array.release != NULL) array.release(&array);
}

static void text(void) {
  UdfkitKernel *kernel = start("{\"function\": \"stripped\"}", "u", NULL);
  const void *buffers[] = {NULL, (int32_t[]){0, 3, 6}, " a \xc3\xa9 "};
  evaluate(kernel, array_of(2, 3, buffers), NULL, NULL);

  struct ArrowSchema large = schema_of("U"), binary = schema_of("z");
  const void *large_buffers[] = {NULL, (int64_t[]){0, 6}, " large"};
  evaluate(kernel, array_of(1, 3, large_buffers), &large, NULL);
  evaluate(kernel, array_of(2, 3, buffers), &binary, NULL);

  const void *split_character[] = {NULL, (int32_t[]){0, 1, 2}, "\xc3\xa9"};
  evaluate(kernel, array_of(2, 3, split_character), NULL, NULL);
  plugin->release_kernel(kernel);
}

static void print_failure(void *context, size_t row, const UdfkitError *error) {
  printf("%s %zu: %s\n", (const char *)context, row, error->kind);
}

static void errors(void) {
  start("{\"function\": \"halve\"}", "i", NULL);
  start("{\"function\": \"half\"}", "z", NULL);
  UdfkitKernel *kernel = start("{\"function\": \"half\"}", "i", NULL);
  const void *buffers[] = {NULL, (int32_t[]){4, 7, 0, 8}};
  evaluate(kernel, array_of(4, 2, buffers), NULL, NULL);
  evaluate(kernel, array_of(4, 2, buffers), NULL, &(UdfkitScalarCallbacks){.context = "row", .row_failed = print_failure});
  report(plugin->reset(kernel, 0));
  plugin->release_kernel(kernel);
}

static void print_results(UdfkitKernel *kernel, size_t groups) {
  struct ArrowArray results;
  struct ArrowSchema schema;
  must(plugin->results(kernel, 0, groups, &results, &schema));
  print_and_release(&schema, &results);
}

static void aggregate(void) {
  UdfkitKernel *worker = start("{\"function\": \"unique\"}", "l", NULL);
  UdfkitKernel *total = start("{\"function\": \"unique\"}", "l", NULL);
  const void *buffers[] = {NULL, (int64_t[]){5, 6, 5, 7, 8}}, *filter_buffers[] = {NULL, (uint8_t[]){0x0f}};
  struct ArrowArray numbers = array_of(5, 2, buffers), filter = array_of(5, 2, filter_buffers), states;
  UdfkitBatch batch = {5, 1, &(UdfkitColumn){.array = &numbers}};
  UdfkitGroups groups = {.each = (size_t[]){0, 1, 1, 1, 0}, .count = 2};
  must(plugin->update(worker, &batch, groups, &(UdfkitColumn){.array = &filter}));
  print_results(worker, 2);

  must(plugin->states(worker, 0, 2, &states));
  must(plugin->merge(total, &(UdfkitColumn){.array = &states}, (UdfkitGroups){.one = 0, .count = 1}));
  must(plugin->store(worker, 0, 1, &states));
  must(plugin->restore(total, &(UdfkitColumn){.array = &states}, (UdfkitGroups){.one = 1, .count = 2}));
  print_results(total, 2);
  plugin->release_kernel(worker);
  plugin->release_kernel(total);
}

static UdfkitError *print_rows(UdfkitSink *sink, const UdfkitTableRows *rows) {
  (void)sink;
  printf("parents");
  for (size_t row = 0; rows->parents != NULL && row < rows->rows; row++) printf(" %" PRIu32, rows->parents[row]);
  printf("\n");
  for (size_t column = 0; column < rows->column_count; column++) print_column(&rows->schemas[column], &rows->columns[column]);
  return NULL;
}

static void table(void) {
  UdfkitKernel *kernel = start("{\"function\": \"tally\"}", "u", NULL);
  const void *buffers[] = {(uint8_t[]){0x05}, (int32_t[]){0, 2, 2, 5}, "abcde"};
  struct ArrowArray words = array_of(3, 3, buffers);
  words.null_count = 1;
  UdfkitSink sink = {.push = print_rows};
  must(plugin->process(kernel, &(UdfkitBatch){3, 1, &(UdfkitColumn){.array = &words}}, true, &sink));
  must(plugin->close(kernel, &sink));
  plugin->release_kernel(kernel);
}

static void evaluate_once(const char *request, const char *format, const struct ArrowSchema *result_layout,
                          struct ArrowArray array) {
  UdfkitKernel *kernel = start(request, format, result_layout);
  evaluate(kernel, array, NULL, NULL);
  plugin->release_kernel(kernel);
}

static void timestamps(void) {
  // On 3 November 2024, New York's clocks showed 01:30 at both of these instants.
  const void *buffers[] = {NULL, (int64_t[]){1730611800, 1730615400}};
  evaluate_once("{\"function\": \"clock\", " NEW_YORK "}", "tss:UTC", NULL, array_of(2, 2, buffers));
  evaluate_once("{\"function\": \"echo\", " NEW_YORK "}", "tss:UTC", NULL, array_of(2, 2, buffers));
  evaluate_once("{\"function\": \"same_moment\", " NEW_YORK "}", "tss:UTC", NULL, array_of(2, 2, buffers));
  evaluate_once("{\"function\": \"at_epoch_seconds\", " NEW_YORK "}", "l", NULL, array_of(2, 2, buffers));

  // Without a zone, the same numbers are wall-clock times.
  evaluate_once("{\"function\": \"clock\", " NEW_YORK "}", "tss:", NULL, array_of(2, 2, buffers));
  evaluate_once("{\"function\": \"echo\", " NEW_YORK "}", "tss:", NULL, array_of(2, 2, buffers));

  // Only nanoseconds hold the first result, and no Arrow timestamp holds the second, in the year 9999.
  const char *request = "{\"function\": \"nanosecond_later\"}";
  const void *far_buffers[] = {NULL, (int64_t[]){253402300799}};
  struct ArrowSchema microseconds = schema_of("tsu:");
  evaluate_once(request, "tss:", NULL, array_of(1, 2, buffers));
  evaluate_once(request, "tss:", NULL, array_of(1, 2, far_buffers));
  evaluate_once(request, "tss:", &microseconds, array_of(1, 2, buffers));
}

static void print_record(uint32_t level, const char *target, const char *message) {
  printf("log %" PRIu32 " %s: %s\n", level, target, message);
}

static void logging(void) {
  UdfkitKernel *kernel = start("{\"function\": \"logged\"}", "u", NULL);
  const void *buffers[] = {NULL, (int32_t[]){0, 5}, "hello"};
  struct ArrowArray message = array_of(1, 3, buffers), result;
  struct ArrowSchema schema;
  must(plugin->evaluate(kernel, &(UdfkitBatch){1, 1, &(UdfkitColumn){.array = &message}}, NULL, &result, &schema));
  schema.release(&schema);
  result.release(&result);
  plugin->release_kernel(kernel);
}

int main(int count, char **arguments) {
  void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  if (library == NULL) {
    fprintf(stderr, "%s\n", count == 2 ? dlerror() : "usage: host LIBRARY");
    return 2;
  }
  UdfkitEntry entry = (UdfkitEntry)dlsym(library, "udfkit_plugin_v2");
  const char *manifest;
  plugin = entry();
  must(plugin->open(print_record, &manifest));
  if (strstr(manifest, "\"name\":\"half\"") != NULL) printf("the manifest lists `half`\n");

  text();
  errors();
  aggregate();
  table();
  timestamps();
  logging();
  return 0;
}
