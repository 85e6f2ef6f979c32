// SPDX-License-Identifier: Apache-2.0
#include "keys.h"

#include <fcntl.h>
#include <openssl/pem.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log.h"

#define MAX_FILE_BYTES 4096

EVP_PKEY *key_create(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	EVP_PKEY *key;
	bool written;

	if (!file) {
		log_error("%s: cannot make the file: %m", path);
		return NULL;
	}
	key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
	written = key && PEM_write_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL);
	if (!fclose(file) && written)
		return key;
	log_error("%s: cannot write a key: %m", path);
	unlink(path);
	EVP_PKEY_free(key);
	return NULL;
}

static EVP_PKEY *read_key(const char *path, FILE *file)
{
	struct public_key unused;
	struct stat facts;
	EVP_PKEY *key = NULL;

	/* The empty passphrase keeps OpenSSL from asking for one. */
	if (!fstat(fileno(file), &facts) && S_ISREG(facts.st_mode) && facts.st_size <= MAX_FILE_BYTES)
		key = PEM_read_PrivateKey(file, NULL, NULL, "");
	if (!key_public(key, &unused))
		log_error("%s: expected an Ed25519 private key in PEM, as '" PROGRAM " keygen FILE' makes", path);
	else if (facts.st_mode & (S_IROTH | S_IWOTH))
		log_error("%s: every user has access to this private key: run 'chmod o= %s'", path, path);
	else
		return key;
	EVP_PKEY_free(key);
	return NULL;
}

EVP_PKEY *key_load(const char *path)
{
	FILE *file = fopen(path, "re");
	EVP_PKEY *key;

	if (!file) {
		log_error("%s: cannot read the key: %m", path);
		return NULL;
	}
	key = read_key(path, file);
	fclose(file);
	return key;
}

bool key_public(const EVP_PKEY *key, struct public_key *public_key)
{
	return key && EVP_PKEY_is_a(key, "ED25519") &&
	       EVP_PKEY_get_raw_public_key(key, public_key->bytes, &(size_t){ KEY_BYTES });
}

bool key_parse(const char *text, struct public_key *key)
{
	char again[KEY_TEXT_BYTES];
	uint8_t bytes[KEY_BYTES + 1];

	if (strlen(text) != KEY_TEXT_BYTES - 1 ||
	    EVP_DecodeBlock(bytes, (const uint8_t *)text, KEY_TEXT_BYTES - 1) != sizeof(bytes))
		return false;
	memcpy(key->bytes, bytes, KEY_BYTES);
	return !strcmp(key_text(key->bytes, again), text);
}

const char *key_text(const uint8_t bytes[KEY_BYTES], char text[KEY_TEXT_BYTES])
{
	EVP_EncodeBlock((uint8_t *)text, bytes, KEY_BYTES);
	return text;
}
