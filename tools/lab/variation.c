// SPDX-License-Identifier: Apache-2.0
#include "variation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* So that rounding does not make a frame that just fits into a chance wait for the next. */
#define SLACK_CHANCES 1e-4

int series_load(struct series *series, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return errno;

	int64_t count = lseek(fd, 0, SEEK_END) / (off_t)sizeof(uint32_t);
	const uint32_t *values = mmap(NULL, (size_t)count * sizeof(*values), PROT_READ, MAP_PRIVATE, fd, 0);
	int error = errno;

	close(fd);
	if (values == MAP_FAILED)
		return error;
	*series = (struct series){ .values = values, .count = count, .is_schedule = values[count - 1] > 0 };
	for (int64_t i = 0; i < count; i++) {
		series->mean += values[i];
		series->is_schedule &= !i || values[i - 1] <= values[i];
	}
	series->mean /= (double)count;
	return 0;
}

void dice_seed(unsigned short dice[3], uint32_t seed)
{
	dice[0] = 0x330e;
	dice[1] = (unsigned short)seed;
	dice[2] = (unsigned short)(seed >> 16);
}

static int64_t period_ns(const struct series *chances)
{
	return chances->values[chances->count - 1] * NS_PER_MS;
}

/* Chances are numbered from 0, on through all rounds of the trace. */
static int64_t chance_ns(const struct series *chances, int64_t number)
{
	return number / chances->count * period_ns(chances) + chances->values[number % chances->count] * NS_PER_MS;
}

static int64_t first_chance_from(const struct series *chances, int64_t time_ns)
{
	/* The moment between two rounds belongs to the earlier, whose last chance it is. */
	int64_t low = time_ns > 0 ? (time_ns - 1) / period_ns(chances) * chances->count : 0;

	for (int64_t high = low + chances->count - 1; low < high;) {
		int64_t middle = low + (high - low) / 2;

		if (chance_ns(chances, middle) < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int64_t variation_departure(struct variation *variation, int64_t bits_per_s, int64_t from_ns, size_t length)
{
	const struct series *chances = variation->chances;

	if (!chances)
		return from_ns + (int64_t)length * 8 * 1000 * NS_PER_MS / bits_per_s;

	double missed = (double)first_chance_from(chances, from_ns - variation->began_ns);
	double bytes_per_chance = (double)bits_per_s / 8e9 * (double)period_ns(chances) / (double)chances->count;

	if (variation->spent_chances < missed)
		variation->spent_chances = missed;
	variation->spent_chances += (double)length / bytes_per_chance;

	double last = variation->spent_chances - SLACK_CHANCES;

	return variation->began_ns + chance_ns(chances, (int64_t)(last > missed ? last : missed));
}

int64_t variation_delay(struct variation *variation, int64_t mean_ns, int64_t at_ns)
{
	const struct series *delays = variation->delays;
	double delay_ns = (double)mean_ns;

	if (delays && delays->mean > 0) {
		int64_t step = at_ns > variation->began_ns ? (at_ns - variation->began_ns) / variation->step_ns : 0;

		delay_ns *= delays->values[step % delays->count] / delays->mean;
	}
	if (variation->jitter_ns)
		delay_ns += (2 * erand48(variation->dice) - 1) * (double)variation->jitter_ns;
	return delay_ns > 0 ? (int64_t)delay_ns : 0;
}
