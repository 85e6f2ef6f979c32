/* SPDX-License-Identifier: Apache-2.0 */
/* A gateway's identity: an Ed25519 key. The functions on files say what is wrong when they return NULL. */
#pragma once

#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>

#define KEY_BYTES 32
#define KEY_TEXT_BYTES 45 /* in Base64 */

struct public_key {
	uint8_t bytes[KEY_BYTES];
};

/* Never replaces a file. */
EVP_PKEY *key_create(const char *path);
/* Refuses a file that everybody may read or write. */
EVP_PKEY *key_load(const char *path);
/* False if it is of another kind. `key` may be NULL. */
bool key_public(const EVP_PKEY *key, struct public_key *public_key);
bool key_parse(const char *text, struct public_key *key);
const char *key_text(const uint8_t bytes[KEY_BYTES], char text[KEY_TEXT_BYTES]);
