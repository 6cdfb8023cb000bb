-- An incident holds a reason code in place of a sentence.
UPDATE incidents SET problem = CASE problem
    WHEN 'someone else answered in this project' THEN 'other_author'
    WHEN 'someone else wrote or changed the answer' THEN 'other_editor'
    WHEN 'the item''s text was changed on the server' THEN 'text_changed'
    WHEN 'the answer is none of the choices' THEN 'not_an_answer'
    WHEN 'the answer was deleted on the server; the synced one is kept' THEN 'answer_deleted'
    ELSE 'task_deleted'
END;
