/** Postgres's own functions that change nothing, wait for nothing, and read no file and no query given as text. */
export const HARMLESS_FUNCTIONS: ReadonlySet<string> = new Set(
  `count sum avg min max every bool_and bool_or any_value array_agg string_agg stddev stddev_pop stddev_samp variance
  var_pop var_samp corr mode percentile_cont percentile_disc
  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
  abs ceil ceiling floor round trunc sign mod div power sqrt exp ln log log10 random width_bucket
  length char_length character_length octet_length lower upper initcap btrim ltrim rtrim lpad rpad left right substr
  substring position strpos overlay replace translate reverse concat concat_ws format split_part starts_with md5 encode
  decode like_escape similar_to_escape regexp_match regexp_matches regexp_replace regexp_like regexp_split_to_array
  string_to_array to_tsvector to_tsquery plainto_tsquery websearch_to_tsquery ts_rank
  now age date date_part date_trunc date_bin extract timezone overlaps make_date make_interval make_timestamp to_char
  to_date to_number to_timestamp
  array_length array_position array_to_string cardinality unnest generate_series
  to_json to_jsonb row_to_json json_agg jsonb_agg json_object_agg jsonb_object_agg json_build_object jsonb_build_object
  json_build_array jsonb_build_array json_array_elements jsonb_array_elements jsonb_array_elements_text
  json_array_length jsonb_array_length json_each jsonb_each jsonb_each_text jsonb_object_keys json_typeof jsonb_typeof
  json_extract_path_text jsonb_extract_path_text jsonb_pretty
  version current_database current_schema pg_typeof system bernoulli`.split(/\s+/),
);
