/* SPDX-License-Identifier: Apache-2.0 */
/* What commands print, and the reading of the JSON that they print it from. */
#pragma once

#include <json-c/json.h>

#define FOR_EACH_ITEM(index, array) \
	for (size_t index = 0; json_object_is_type(array, json_type_array) && index < json_object_array_length(array); index++)

static inline struct json_object *field(struct json_object *object, const char *name)
{
	return json_object_object_get(object, name);
}

static inline const char *field_text(struct json_object *object, const char *name)
{
	return json_object_get_string(field(object, name)) ?: "";
}

/* Null stands for a text that is NULL or empty. */
static inline void add_text(struct json_object *object, const char *name, const char *text)
{
	json_object_object_add(object, name, text && *text ? json_object_new_string(text) : NULL);
}

static inline void add_number(struct json_object *object, const char *name, uint64_t number)
{
	json_object_object_add(object, name, json_object_new_uint64(number));
}

/* Returns the part. */
static inline struct json_object *add_part(struct json_object *object, const char *name, struct json_object *part)
{
	json_object_object_add(object, name, part);
	return part;
}

/* Prints both, with '?' for each control character of `value`. */
void print_plain(const char *before, const char *value);
void print_json(struct json_object *document);
/* The document of a command that failed: it holds the first error that was logged. */
void print_error_as_json(void);
