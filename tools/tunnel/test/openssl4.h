/* SPDX-License-Identifier: Apache-2.0 */
/* Makes an older OpenSSL as strict as version 4, whose names of a certificate are constant. */
#include <openssl/x509.h>

#define X509_get_subject_name(certificate) ((const X509_NAME *)X509_get_subject_name(certificate))
#define X509_get_issuer_name(certificate) ((const X509_NAME *)X509_get_issuer_name(certificate))
