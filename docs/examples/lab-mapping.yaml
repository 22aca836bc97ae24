columns: { nr: result_id, fall: case_id, analyt: variable, wert: value, stunde: hour }
variables: { LAC: lactate, KAL: potassium }
