/* SPDX-License-Identifier: Apache-2.0 */
/* The running kernel's version, and its settings for this network namespace. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SYSCTL(name) "/proc/sys/net/" name

/* Reads the first line of a small file. */
bool kernel_read(const char *path, char *value, size_t bytes);
/* Sets errno when it returns false. */
bool kernel_write(const char *path, const char *value);
/* Whether `name` is one of the words of that line. */
bool kernel_lists(const char *path, const char *name);
bool kernel_is_at_least(int major, int minor);
/* Says what is wrong when it returns false. */
bool kernel_has_mptcp(void);
/* The setting that chooses the path manager, and its value for the userspace one. False if the kernel has none. */
bool kernel_path_manager_setting(const char **path, const char **userspace);
