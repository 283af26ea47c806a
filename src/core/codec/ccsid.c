/*
 * ccsid.c
 *		What is known about CCSIDs beyond what ICU says of them.
 */
#include <stdio.h>
#include <string.h>

#include "core/codec/ccsid.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* CCSIDs that IBM i gives to fields, and that ICU has only under another number. */
static const struct
{
	int ccsid;
	int converter;
	ObsCcsidHalf half;
} borrowed[] = {
	{300, 930, OBS_CCSID_DOUBLE_BYTE_HALF},
	{4396, 5026, OBS_CCSID_DOUBLE_BYTE_HALF},
	{834, 933, OBS_CCSID_DOUBLE_BYTE_HALF},
	{835, 937, OBS_CCSID_DOUBLE_BYTE_HALF},
	{837, 935, OBS_CCSID_DOUBLE_BYTE_HALF},
	{4930, 1364, OBS_CCSID_DOUBLE_BYTE_HALF},
	{4933, 1388, OBS_CCSID_DOUBLE_BYTE_HALF},
	{1027, 939, OBS_CCSID_SINGLE_BYTE_HALF},
	{8482, 1390, OBS_CCSID_SINGLE_BYTE_HALF},
	{833, 933, OBS_CCSID_SINGLE_BYTE_HALF},
	{836, 935, OBS_CCSID_SINGLE_BYTE_HALF},
	{28709, 937, OBS_CCSID_SINGLE_BYTE_HALF},
	{13121, 1364, OBS_CCSID_SINGLE_BYTE_HALF},
	{13124, 1388, OBS_CCSID_SINGLE_BYTE_HALF},
	{61952, 13488, OBS_CCSID_WHOLE},
	/* Hebrew in logical order. 12712 is 424 with the euro and shekel signs. */
	{62211, 12712, OBS_CCSID_WHOLE},
	{62235, 12712, OBS_CCSID_WHOLE},
	{62245, 12712, OBS_CCSID_WHOLE},
	/* Arabic. 16804 is 420 with the euro sign. */
	{8612, 16804, OBS_CCSID_WHOLE},
	{12708, 16804, OBS_CCSID_WHOLE},
	{62224, 16804, OBS_CCSID_WHOLE},
};

static bool
is_listed(int number, const int *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (list[i] == number)
			return true;
	return false;
}

static bool
is_windows_ccsid(int ccsid)
{
	return ccsid >= 1250 && ccsid <= 1258;
}

ObsCcsidHalf
obs_ccsid_converter(int ccsid, char name[OBS_CONVERTER_NAME_SIZE])
{
	ObsCcsidHalf half = OBS_CCSID_WHOLE;
	const char *form = "ibm-%d";
	int number = ccsid;

	for (size_t i = 0; i < COUNT(borrowed); i++)
		if (borrowed[i].ccsid == ccsid)
		{
			number = borrowed[i].converter;
			half = borrowed[i].half;
		}

	/*
	 * By ibm-1250 to ibm-1258 ICU means the Windows pages as they were before the euro sign, which
	 * would then read as a control character. IBM i and the files that people have mean today's.
	 */
	if (is_windows_ccsid(ccsid) || ccsid == OBS_WINDOWS_PAGE + 932)
		form = "windows-%d";
	else if (ccsid > OBS_WINDOWS_PAGE)
		form = "windows-%d-2000";

	snprintf(name, OBS_CONVERTER_NAME_SIZE, form, number % OBS_WINDOWS_PAGE);
	return half;
}

int
obs_ccsid_of_windows_page(int page)
{
	static const int unlike_ibm[] = {874, 932, 936, 949, 950};

	if (is_windows_ccsid(page))
		return page;
	return is_listed(page, unlike_ibm, COUNT(unlike_ibm)) ? OBS_WINDOWS_PAGE + page : 0;
}

bool
obs_ccsid_is_visual(int ccsid)
{
	static const int visual[] = {420, 424, 803, 862, 4899, 8612, 12708, 16804};

	return is_listed(ccsid, visual, COUNT(visual));
}

bool
obs_ccsid_is_japanese(int ccsid)
{
	static const int japanese[] = {
		300,  930,	932,  939,	942,  943,	 954,	1390,
		1399, 4396, 5026, 5035, 5050, 16684, 33722, OBS_WINDOWS_PAGE + 932};

	return is_listed(ccsid, japanese, COUNT(japanese));
}

const char *
obs_japanese_twin(const char *utf8, size_t available, int *length)
{
	static const char *const twins[][2] = {
		{"\u2212", "\uFF0D"}, {"\u301C", "\uFF5E"}, {"\u2014", "\u2015"},
		{"\u2016", "\u2225"}, {"\u00A6", "\uFFE4"},
	};

	for (size_t i = 0; i < COUNT(twins); i++)
		for (int side = 0; side < 2; side++)
		{
			size_t size = strlen(twins[i][side]);

			if (size <= available && memcmp(utf8, twins[i][side], size) == 0)
			{
				*length = (int) size;
				return twins[i][!side];
			}
		}
	return NULL;
}
